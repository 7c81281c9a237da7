package dev.cubby.core.sandbox;

import java.time.Duration;
import java.time.Instant;
import org.jdbi.v3.core.Handle;

/**
 * This server's hold on its sandboxes. The holder runs a sandbox's timers and drains its output;
 * when a holder stops renewing, another takes its sandboxes under a new epoch. A server that
 * restarts under the same name still holds its own.
 *
 * @param holder this server's name
 */
public record Lease(String holder) {
  static final Duration TERM = Duration.ofSeconds(30);

  /** Renews the lease, and takes over every unfinished sandbox whose holder's has lapsed. */
  void renew(Handle db, Instant now) {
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
