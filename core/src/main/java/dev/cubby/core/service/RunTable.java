package dev.cubby.core.service;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.List;

/** The SQL of what Cubby runs for services: commands, and sandboxes for versions. */
final class RunTable {
  /** Hinted whenever a service may need the supervisor. */
  static final String OWED = "services";

  /** A command that leaves a daemon behind and exits with 0 is alive for as long as that is. */
  private static final String ALIVE =
      """
      (EXISTS (SELECT 1 FROM processes p WHERE p.id = v.process_id AND NOT p.drained
               AND (p.status = 'RUNNING' OR (p.status = 'EXITED' AND p.exit_code = 0)))
       OR EXISTS (SELECT 1 FROM sandboxes r WHERE r.id = v.linked_id AND r.ended_at IS NULL))
      """;

  /**
   * Any activity may have brought its code, or mended it. A tab that polls must still not restart
   * it without pause.
   */
  private static final String DUE =
      "(v.retry_at <= ? OR (s.last_used_at > v.since AND v.since + CASE WHEN v.failures < 10 THEN"
          + " 500 * v.failures ELSE 5000 END <= ?))";

  private static final String STRAYS =
      """
      FROM processes p JOIN sandboxes s ON s.id = p.sandbox_id WHERE NOT p.drained AND p.service IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM services v WHERE v.sandbox_id = p.sandbox_id AND v.process_id = p.id
                      AND v.state IN ('STARTING', 'RUNNING'))
      """;

  private RunTable() {}

  /** A service's command that should no longer run. */
  record Stray(ProcessId process, String service) {}

  /** The ready sandboxes in which something is to be started, stopped or watched. */
  static List<SandboxId> owed(Sql db, String holder, Instant now) {
    return db.select(
            "SELECT s.id FROM sandboxes s JOIN services v ON v.sandbox_id = s.id WHERE s.status ="
                + " 'READY' AND s.holder = ? AND v.state IS NOT NULL AND (v.boot <>"
                + " s.guest_token_hash OR v.state IN ('WAITING', 'STARTING') OR (v.state ="
                + " 'RETRYING' AND "
                + DUE
                + ") OR (v.state = 'RUNNING' AND NOT "
                + ALIVE
                + ")) UNION SELECT s.id "
                + STRAYS
                + " AND s.status = 'READY' AND s.holder = ?",
            holder,
            now,
            now,
            holder)
        .list(row -> new SandboxId(row.asText()));
  }

  static List<Stray> strays(Sql db, SandboxId sandbox) {
    return db.select("SELECT p.id, p.service " + STRAYS + " AND s.id = ?", sandbox)
        .list(row -> new Stray(new ProcessId(row.text("id")), row.text("service")));
  }

  static boolean isAlive(Sql db, ServiceRow service) {
    return db.select(
            "SELECT COUNT(*) > 0 FROM services v WHERE v.sandbox_id = ? AND v.name = ? AND "
                + ALIVE,
            service.sandbox(),
            service.name())
        .one(Row::asFlag);
  }

  static boolean isDue(Sql db, ServiceRow service, Instant now) {
    return db.select(
            "SELECT COUNT(*) > 0 FROM services v JOIN sandboxes s ON s.id = v.sandbox_id WHERE s.id"
                + " = ? AND v.name = ? AND "
                + DUE,
            service.sandbox(),
            service.name(),
            now,
            now)
        .one(Row::asFlag);
  }

  /** Forgets how things stood before the sandbox last started. */
  static void reboot(Sql db, SandboxId sandbox, Instant now) {
    db.execute(
        """
        UPDATE services SET state = 'WAITING', since = ?, detail = NULL, process_id = NULL, failures = 0, boot = s.guest_token_hash
        FROM sandboxes s WHERE s.id = ? AND sandbox_id = s.id AND state IS NOT NULL AND boot <> s.guest_token_hash
        """,
        now,
        sandbox);
  }

  /** False if the service has been changed since it was read. */
  static boolean set(Sql db, ServiceRow service, ServiceRow.Run run, Instant retryAt) {
    return db.execute(
            "UPDATE services SET state = ?, since = ?, detail = ?, process_id = ?, failures = ?,"
                + " retry_at = ? WHERE sandbox_id = ? AND name = ? AND revision = ? AND boot <> ''",
            run.state(),
            run.since(),
            run.detail(),
            run.process(),
            run.failures(),
            retryAt,
            service.sandbox(),
            service.name(),
            service.revision())
        > 0;
  }

  /** False if the service has been changed since it was read. */
  static boolean setRunner(Sql db, ServiceRow service, SandboxId runner) {
    db.execute("INSERT INTO runners VALUES (?)", runner);
    return db.execute(
            "UPDATE services SET linked_id = ? WHERE sandbox_id = ? AND name = ? AND revision = ?"
                + " AND boot <> ''",
            runner,
            service.sandbox(),
            service.name(),
            service.revision())
        > 0;
  }

  /** Unfinished sandboxes that run a version for a service that no longer wants them. */
  static List<SandboxRow> unwantedRunners(Sql db, String holder) {
    return db
        .select(
            """
            SELECT r.id FROM runners JOIN sandboxes r ON r.id = runners.sandbox_id WHERE r.ended_at IS NULL AND r.holder = ?
            AND NOT EXISTS (SELECT 1 FROM services v JOIN sandboxes s ON s.id = v.sandbox_id
                            WHERE v.linked_id = r.id AND v.state IS NOT NULL AND s.ended_at IS NULL)
            """,
            holder)
        .list(row -> new SandboxId(row.asText()))
        .stream()
        .flatMap(id -> SandboxTable.find(db, id).stream())
        .toList();
  }
}
