package dev.cubby.core.vault;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Secret;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** The SQL of secrets, as far as it needs no key. Names match in any letter case. */
public final class SecretTable {
  private static final int MAX_RETIRED = 200;
  private static final int NAMES_SHOWN = 20;

  private SecretTable() {}

  public static List<Secret> all(Sql db, ProjectId project) {
    return db.select("SELECT * FROM secrets WHERE project_id = ? ORDER BY folded_name", project)
        .list(row ->
            new Secret(
                row.text("name"),
                hosts(row),
                row.flag("masked"),
                null,
                row.instant("updated_at"),
                row.text("updated_by")));
  }

  /** The names as they were set. Throws {@code NOT_FOUND}, naming those that there are. */
  public static List<String> require(Sql db, ProjectId project, @Nullable List<String> typed) {
    if (typed == null || typed.isEmpty()) {
      return List.of();
    }
    List<String> known = all(db, project).stream().map(Secret::name).toList();
    return typed.stream()
        .map(name ->
            known.stream()
                .filter(name.strip()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> unknown(name, known)))
        .distinct()
        .toList();
  }

  /** The names of those that a sandbox's commands get. */
  public static List<String> injected(Sql db, SandboxId sandbox) {
    return db.select("SELECT s.name " + Vault.INJECTED + " ORDER BY s.folded_name", sandbox)
        .list(Row::asText);
  }

  /** For each of those, a text that changes whenever it is set, and tells nothing of its value. */
  public static Map<String, String> editions(Sql db, SandboxId sandbox) {
    return db
        .select("SELECT s.name, s.sealed " + Vault.INJECTED, sandbox)
        .list(row -> Map.entry(row.text("name"), DigestUtils.sha256Hex(row.bytes("sealed"))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Passes over a name that no secret has any more. */
  public static void inject(Sql db, SandboxId sandbox, Collection<String> names) {
    for (String name : names) {
      db.execute(
          """
          INSERT INTO sandbox_secrets SELECT b.id, s.folded_name FROM sandboxes b
          JOIN secrets s ON s.project_id = b.project_id WHERE b.id = ? AND s.folded_name = ?
          ON CONFLICT DO NOTHING
          """,
          sandbox,
          fold(name));
    }
  }

  public static int countHolders(Sql db, ProjectId project, String name) {
    return db.select(
            "SELECT COUNT(*) FROM sandbox_secrets JOIN sandboxes ON id = sandbox_id WHERE"
                + " project_id = ? AND folded_name = ? AND ended_at IS NULL",
            project,
            fold(name))
        .one(Row::asInteger);
  }

  public static void delete(Sql db, ProjectId project, String name, Instant now) {
    retire(db, project, name, now);
    db.execute("DELETE FROM secrets WHERE project_id = ? AND folded_name = ?", project, fold(name));
    db.execute(
        "DELETE FROM sandbox_secrets WHERE folded_name = ? AND sandbox_id IN (SELECT id FROM"
            + " sandboxes WHERE project_id = ?)",
        fold(name),
        project);
  }

  /** Forgets each retired value once the sandboxes of its time have ended. */
  public static void collect(Sql db) {
    db.select(
            """
            DELETE FROM retired_secrets WHERE NOT EXISTS (SELECT 1 FROM sandboxes b
              WHERE b.project_id = retired_secrets.project_id AND ended_at IS NULL
              AND created_at <= retired_at)
            RETURNING project_id
            """)
        .list(row -> new ProjectId(row.asText()))
        .forEach(project -> changed(db, project));
  }

  /** Comes before each change of a secret. */
  static void retire(Sql db, ProjectId project, String name, Instant now) {
    changed(db, project);
    if (countHolders(db, project, name) > 0) {
      db.execute(
          "INSERT INTO retired_secrets SELECT project_id, folded_name, sealed, ? FROM secrets WHERE"
              + " project_id = ? AND folded_name = ? AND hosts = '[]'",
          now,
          project,
          fold(name));
      db.execute(
          "DELETE FROM retired_secrets WHERE project_id = ? AND retired_at < (SELECT retired_at"
              + " FROM retired_secrets WHERE project_id = ? ORDER BY retired_at DESC LIMIT 1 OFFSET"
              + " ?)",
          project,
          project,
          MAX_RETIRED - 1);
    }
  }

  static List<String> hosts(Row row) {
    return List.of(row.json("hosts", String[].class));
  }

  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  static void changed(Sql db, ProjectId project) {
    db.execute("UPDATE projects SET secrets_version = secrets_version + 1 WHERE id = ?", project);
  }

  private static CubbyException unknown(String name, List<String> known) {
    String setting = "An admin sets one in the dashboard's Setup, or with: cubby secret set NAME";
    return CubbyException.notFound(
        "There is no secret \"%s\" in this project.".formatted(Texts.abbreviate(name, 70)),
        known.isEmpty()
            ? setting
            : "Use one of: %s. %s"
                .formatted(
                    String.join(", ", known.subList(0, Math.min(known.size(), NAMES_SHOWN))),
                    setting));
  }
}
