package dev.cubby.core.sandbox;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of credits. Use is counted in units of a sandbox's weight times the milliseconds for
 * which it is ready. It is stored when a sandbox stops being ready, so metering writes nothing
 * meanwhile.
 */
final class CreditTable {
  /** That of size 1. */
  static final int STANDARD_WEIGHT = 100;

  static final double UNITS_PER_CREDIT = STANDARD_WEIGHT * 60_000.0;

  /** For a query of {@code sandboxes}. */
  static final String RUN_OUT =
      "EXISTS (SELECT 1 FROM credits c WHERE c.project_id = sandboxes.project_id AND recover_by IS"
          + " NOT NULL)";

  private static final String ACCOUNTS =
      """
      SELECT p.id, p.name, granted, recover_by, max_active,
        COALESCE(MAX(used), 0) + COALESCE(SUM(weight * (? - status_since)) FILTER (WHERE status = 'READY'), 0) AS spent,
        COALESCE(SUM(weight) FILTER (WHERE status = 'READY'), 0) AS running,
        COUNT(s.id) AS active
      FROM projects p LEFT JOIN credits c ON c.project_id = p.id
      LEFT JOIN (SELECT id, project_id, status, status_since, weight FROM sandboxes
        WHERE status IN ('QUEUED', 'STARTING', 'READY', 'FROZEN') ) s ON s.project_id = p.id
      WHERE %s GROUP BY p.id, p.name, granted, recover_by, max_active ORDER BY p.name
      """;

  private CreditTable() {}

  /**
   * One project's standing.
   *
   * @param granted what it may spend in all; null for unlimited
   * @param running the weights of its ready sandboxes
   */
  record Account(
      ProjectId project,
      String name,
      @Nullable Long granted,
      long spent,
      long running,
      @Nullable Instant recoverBy,
      int active,
      @Nullable Integer maxActive) {
    boolean isEmpty() {
      return granted != null && spent >= granted;
    }

    Credits view() {
      return new Credits(
          name,
          granted == null ? null : credits(Math.max(0, granted - spent)),
          credits(spent),
          (double) running / STANDARD_WEIGHT,
          recoverBy,
          active,
          maxActive);
    }
  }

  /** To three decimal places. */
  static double credits(long units) {
    return Math.round(units / UNITS_PER_CREDIT * 1000) / 1000.0;
  }

  /** Its size, or the size whose memory it has if that is more. */
  static long weight(Sandbox.Resources resources, Settings settings) {
    double byMemory =
        (double) (resources.memoryMiB() << 20) / (2 * settings.get(Settings.SIZE_MEMORY));
    return Math.round(STANDARD_WEIGHT * Math.max(resources.size(), byMemory));
  }

  static Account of(Sql db, ProjectId project, Instant now) {
    return db.select(ACCOUNTS.formatted("p.id = ?"), now, project).one(CreditTable::account);
  }

  static List<Account> all(Sql db, Instant now) {
    return db.select(ACCOUNTS.formatted("TRUE"), now).list(CreditTable::account);
  }

  static List<Account> limited(Sql db, Instant now) {
    return db.select(ACCOUNTS.formatted("granted IS NOT NULL"), now).list(CreditTable::account);
  }

  /** For a sandbox that has just stopped being ready. */
  static void charge(Sql db, SandboxRow was, Instant now) {
    db.execute(
        """
        INSERT INTO credits (project_id, used) SELECT project_id, weight * ? FROM sandboxes WHERE id = ?
        ON CONFLICT (project_id) DO UPDATE SET used = credits.used + excluded.used
        """,
        Math.max(0, Duration.between(was.statusSince(), now).toMillis()),
        was.id());
  }

  static void put(
      Sql db,
      ProjectId project,
      @Nullable Long granted,
      @Nullable Instant recoverBy,
      @Nullable Integer maxActive) {
    db.execute(
        """
        INSERT INTO credits (project_id, granted, recover_by, max_active) VALUES (?, ?, ?, ?)
        ON CONFLICT (project_id) DO UPDATE SET granted = excluded.granted,
          recover_by = excluded.recover_by, max_active = excluded.max_active
        """,
        project,
        granted,
        recoverBy,
        maxActive);
  }

  /** Refuses a sandbox that has just joined the queue, if its project may not have it run. */
  static void requireAllowed(Sql db, ProjectId project, Instant now) {
    if (!db.select(
            "SELECT EXISTS (SELECT 1 FROM credits WHERE project_id = ? AND (recover_by IS NOT NULL"
                + " OR max_active IS NOT NULL))",
            project)
        .one(Row::asFlag)) {
      return;
    }
    Account account = of(db, project, now);
    requireCredits(account, now);
    if (account.maxActive() != null && account.active() > account.maxActive()) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its cap on active sandboxes, which is %d."
              .formatted(account.maxActive()),
          "Stop or park one that you no longer need, or ask the owner to raise the cap.");
    }
  }

  static void requireCredits(Account account, Instant now) {
    Instant recoverBy = account.recoverBy();
    if (recoverBy != null) {
      throw new CubbyException(
          ErrorCode.NO_CREDITS,
          "This project has no credits. "
              + (recoverBy.isAfter(now)
                  ? "Its sandboxes are parked with their files, and expire at %s unless it gets more by then."
                      .formatted(recoverBy)
                  : "Its sandboxes expired at %s.".formatted(recoverBy)),
          "Tell the person that deadline. The owner adds credits in the dashboard's Setup, or with:"
              + " cubby credits add AMOUNT --project "
              + account.name());
    }
  }

  private static Account account(Row row) {
    return new Account(
        new ProjectId(row.text("id")),
        row.text("name"),
        row.numberOrNull("granted"),
        row.number("spent"),
        row.number("running"),
        row.instantOrNull("recover_by"),
        (int) row.number("active"),
        row.integerOrNull("max_active"));
  }
}
