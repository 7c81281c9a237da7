package dev.cubby.core.project;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The SQL of projects. */
public final class ProjectTable {
  private static final int MAX_PROJECTS = 1000;
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,62}");

  private ProjectTable() {}

  /** Finds by id, or by name in any letter case. */
  public static Optional<ProjectId> find(Sql db, String reference) {
    return db.select(
            "SELECT id FROM projects WHERE ? IN (id, name)",
            Texts.withoutNul("project", reference.strip().toLowerCase(Locale.ROOT)))
        .first(row -> new ProjectId(row.asText()));
  }

  public static Project get(Sql db, ProjectId id, Scope scope) {
    return db.select("SELECT * FROM projects WHERE id = ?", id).one(row -> view(row, scope));
  }

  /** As an owner sees them. */
  public static List<Project> all(Sql db) {
    return db.select("SELECT * FROM projects ORDER BY name").list(row -> view(row, Scope.OWNER));
  }

  /** Stays true only under the lock on admissions. */
  public static void requireOn(Sql db, ProjectId id) {
    if (!db.select("SELECT turned_on FROM projects WHERE id = ?", id).one(Row::asFlag)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This project is turned off, so no sandbox starts in it.",
          "An admin can turn it on in the dashboard's Setup, or with: cubby project on");
    }
  }

  public static boolean limitsPreviews(Sql db, ProjectId id) {
    return db.select("SELECT members_only_previews FROM projects WHERE id = ?", id)
        .one(Row::asFlag);
  }

  public static Isolation minimumIsolation(Sql db, ProjectId id) {
    return db.select("SELECT minimum_isolation FROM projects WHERE id = ?", id)
        .one(row -> Isolation.valueOf(row.asText()));
  }

  /** Makes changes to one project take turns, until the transaction ends. */
  public static void lock(Sql db, ProjectId id) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", id);
  }

  /** The project of that name, made if there is none. */
  static ProjectId obtain(Sql db, String typed, Instant now) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches() || Ids.isId(name)) {
      throw CubbyException.invalid(
          "\"%s\" cannot name a project.".formatted(Texts.abbreviate(typed, 70)),
          "Use up to 63 letters, digits, hyphens and underscores.");
    }
    db.execute(
        "INSERT INTO projects (id, name, created_at) SELECT ?, ?, ? WHERE (SELECT COUNT(*) FROM"
            + " projects) < ? ON CONFLICT DO NOTHING",
        ProjectId.random(),
        name,
        now,
        MAX_PROJECTS);
    return find(db, name)
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.NO_CAPACITY,
                "An installation has at most %d projects.".formatted(MAX_PROJECTS),
                "Use one that exists."));
  }

  public static Project view(Row row, Scope scope) {
    boolean admin = scope.compareTo(Scope.ADMIN) >= 0;
    return new Project(
        row.text("id"),
        row.text("name"),
        scope,
        row.flag("turned_on"),
        row.flag("members_only_previews"),
        Isolation.valueOf(row.text("minimum_isolation")),
        admin ? row.textOrNull("webhook_url") : null,
        admin ? row.textOrNull("webhook_problem") : null,
        null);
  }
}
