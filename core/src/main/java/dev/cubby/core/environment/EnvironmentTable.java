package dev.cubby.core.environment;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.egress.Address;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Optional;

/** The SQL of environments. */
public final class EnvironmentTable {
  private EnvironmentTable() {}

  /** The name of a sandbox's environment, which may have been deleted since. */
  public static Optional<String> nameOf(Sql db, SandboxId sandbox) {
    return db.select("SELECT name FROM sandbox_environments WHERE sandbox_id = ?", sandbox)
        .first(Row::asText);
  }

  public static void enter(Sql db, SandboxId sandbox, String name) {
    db.execute("INSERT INTO sandbox_environments VALUES (?, ?)", sandbox, name);
  }

  /** What a sandbox's environment allows now. */
  public static List<Address> endpointsOf(Sql db, SandboxId sandbox) {
    return db
        .select(
            """
            SELECT e.content FROM sandbox_environments m JOIN sandboxes s ON s.id = m.sandbox_id
            JOIN environments e ON e.project_id = s.project_id AND e.name = m.name WHERE m.sandbox_id = ?
            """,
            sandbox)
        .first(EnvironmentTable::content)
        .stream()
        .flatMap(environment -> requireNonNull(environment.endpoints()).stream())
        .map(endpoint -> Address.parse(endpoint, 0))
        .toList();
  }

  static List<Environment> all(Sql db, ProjectId project) {
    return db.select("SELECT content FROM environments WHERE project_id = ? ORDER BY name", project)
        .list(EnvironmentTable::content);
  }

  static void put(Sql db, ProjectId project, Environment environment) {
    db.execute(
        "INSERT INTO environments VALUES (?, ?, ?) ON CONFLICT (project_id, name) DO UPDATE SET"
            + " content = excluded.content",
        project,
        environment.name(),
        Json.MAPPER.writeValueAsString(environment));
  }

  static void delete(Sql db, ProjectId project, String name) {
    db.execute("DELETE FROM environments WHERE project_id = ? AND name = ?", project, name);
  }

  static int countUsers(Sql db, ProjectId project, String name) {
    return db.select(
            "SELECT COUNT(*) FROM sandbox_environments m JOIN sandboxes s ON s.id = m.sandbox_id"
                + " WHERE s.project_id = ? AND m.name = ? AND s.ended_at IS NULL",
            project,
            name)
        .one(Row::asInteger);
  }

  private static Environment content(Row row) {
    return row.json("content", Environment.class);
  }
}
