package dev.cubby.core.sandbox;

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
  private static final Duration TERM = Duration.ofSeconds(30);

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
    db.execute(
        """
        UPDATE sandboxes SET holder = ?, epoch = epoch + 1
        WHERE ended_at IS NULL AND holder NOT IN (SELECT name FROM servers WHERE alive_until > ?)
        """,
        holder,
        now);
  }
}
