package dev.cubby.core.sandbox;

import dev.cubby.core.call.DeadServers;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Each sandbox's holder: the server that runs its timers and drains its output. When a holder stops
 * renewing, another takes its sandboxes under a new epoch. A server that restarts under the same
 * name still holds its own.
 */
final class Leases {
  static final Duration TERM = Duration.ofSeconds(30);

  private Leases() {}

  /** When a server last renewed its lease. */
  static Optional<Instant> lastSeen(Sql db, String holder) {
    return db.select("SELECT alive_until FROM servers WHERE name = ?", holder)
        .first(row -> row.instant("alive_until").minus(TERM));
  }

  /** Renews a server's lease, and gives it every unfinished sandbox whose holder's has lapsed. */
  static void renew(Sql db, String holder, Instant now) {
    db.execute(
        "INSERT INTO servers VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET alive_until ="
            + " excluded.alive_until",
        holder,
        now.plus(TERM));
    // By name, so that the index spares a look at every sandbox.
    for (String dead : DeadServers.besides(db, holder, now)) {
      StepTable.failAbandoned(db, dead);
      db.execute(
          "UPDATE sandboxes SET holder = ?, epoch = epoch + 1 WHERE holder = ? AND ended_at IS"
              + " NULL",
          holder,
          dead);
    }
  }

  /** The store may have been away since {@code since}, so whoever lived then gets a new term. */
  static void excuse(Sql db, Instant since, Instant now) {
    db.execute("UPDATE servers SET alive_until = ? WHERE alive_until > ?", now.plus(TERM), since);
  }

  static void resign(Sql db, String holder, Instant now) {
    db.execute("UPDATE servers SET alive_until = ? WHERE name = ?", now, holder);
  }

  /** Forgets the servers that died before {@code limit} and hold nothing. */
  static void forgetDead(Sql db, Instant limit) {
    db.execute(
        """
        DELETE FROM servers WHERE alive_until < ?
        AND NOT EXISTS (SELECT 1 FROM sandboxes WHERE holder = servers.name AND ended_at IS NULL)
        """,
        limit);
  }
}
