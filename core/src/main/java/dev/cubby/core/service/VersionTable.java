package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.ServiceVersion;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of published versions. */
final class VersionTable {
  private static final String ROWS =
      "SELECT v.*, n.name, n.created_at FROM versions v JOIN snapshots n ON n.id = v.snapshot_id"
          + " WHERE n.name IS NOT NULL AND ";

  private VersionTable() {}

  /**
   * How to run a version.
   *
   * @param services its own first, then those that it needs
   * @param isolation that of its source; null if it was published before there were levels
   */
  record Recipe(
      List<Spec> services,
      Map<String, String> env,
      @Nullable String environment,
      Provisions provisions,
      Sandbox.Resources resources,
      @Nullable Isolation isolation) {
    Spec main() {
      return services.getFirst();
    }
  }

  record Published(SnapshotId snapshot, ServiceVersion version, Recipe recipe) {}

  static String snapshotName(String service, String label) {
    return service + "@" + label;
  }

  static Optional<Published> find(Sql db, SnapshotId snapshot) {
    return db.select(ROWS + "n.id = ?", snapshot).first(VersionTable::row);
  }

  static Optional<Published> find(Sql db, ProjectId project, String name) {
    return db.select(ROWS + "n.project_id = ? AND LOWER(n.name) = LOWER(?)", project, name)
        .first(VersionTable::row);
  }

  /** {@code typed} is a label of {@code service}, or names its own. */
  static Published require(Sql db, ProjectId project, String service, String typed) {
    String version = requireNonNullElse(Texts.label("version", typed, 100), "");
    String name = version.contains("@") ? version : snapshotName(service, version);
    return find(db, project, name)
        .orElseThrow(() -> {
          List<String> known =
              list(db, project, null).stream().limit(10).map(ServiceVersion::snapshot).toList();
          return CubbyException.notFound(
              "There is no version %s in this project.".formatted(name),
              known.isEmpty()
                  ? "Publish one first."
                  : "The newest are: %s.".formatted(String.join(", ", known)));
        });
  }

  static List<ServiceVersion> list(Sql db, ProjectId project, @Nullable String service) {
    return db.select(
            ROWS + "n.project_id = ? AND ? IN ('', v.service) ORDER BY n.created_at DESC, n.id",
            project,
            requireNonNullElse(service, ""))
        .list(row -> row(row).version());
  }

  static void insert(
      Sql db, SnapshotId snapshot, String label, Recipe recipe, @Nullable String gitSha) {
    db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        snapshot,
        recipe.main().name(),
        label,
        Json.MAPPER.writeValueAsString(recipe),
        gitSha);
  }

  private static Published row(Row row) {
    Recipe recipe = row.json("recipe", Recipe.class);
    return new Published(
        new SnapshotId(row.text("snapshot_id")),
        new ServiceVersion(
            row.text("service"),
            row.text("label"),
            row.text("name"),
            recipe.main().port(),
            requireNonNull(recipe.main().program()).cmd(),
            row.textOrNull("git_sha"),
            row.instant("created_at")),
        recipe);
  }
}
