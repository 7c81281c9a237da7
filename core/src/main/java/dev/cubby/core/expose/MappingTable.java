package dev.cubby.core.expose;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.util.List;

/** The SQL of exposed ports. A mapping ends as soon as its sandbox begins to. */
final class MappingTable {
  private static final String UNFINISHED = "s.ended_at IS NULL AND s.status <> 'STOPPING'";
  private static final String LIVE =
      "FROM exposed_ports JOIN sandboxes s ON s.id = sandbox_id WHERE " + UNFINISHED;
  private static final String MAPPINGS = "SELECT host, host_port, sandbox_id, sandbox_port " + LIVE;

  private MappingTable() {}

  static List<Mapping> all(Sql db) {
    return db.select(MAPPINGS).list(MappingTable::row);
  }

  static List<Mapping> of(Sql db, SandboxId sandbox) {
    return db.select(
            MAPPINGS + " AND sandbox_id = ? ORDER BY sandbox_port, host, host_port", sandbox)
        .list(MappingTable::row);
  }

  static int count(Sql db, ProjectId project) {
    return db.select("SELECT COUNT(*) " + LIVE + " AND s.project_id = ?", project)
        .one(Row::asInteger);
  }

  /** False if an unfinished sandbox has its endpoint. */
  static boolean insert(Sql db, Mapping mapping) {
    db.execute(
        "DELETE FROM exposed_ports WHERE NOT EXISTS (SELECT 1 FROM sandboxes s WHERE s.id ="
            + " sandbox_id AND "
            + UNFINISHED
            + ")");
    return db.execute(
            "INSERT INTO exposed_ports VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            mapping.endpoint().host(),
            mapping.endpoint().port(),
            mapping.sandbox(),
            mapping.sandboxPort())
        > 0;
  }

  static boolean delete(Sql db, SandboxId sandbox, int sandboxPort) {
    return db.execute(
            "DELETE FROM exposed_ports WHERE sandbox_id = ? AND sandbox_port = ?",
            sandbox,
            sandboxPort)
        > 0;
  }

  private static Mapping row(Row row) {
    return new Mapping(
        new Endpoint(row.text("host"), (int) row.number("host_port")),
        new SandboxId(row.text("sandbox_id")),
        (int) row.number("sandbox_port"));
  }
}
