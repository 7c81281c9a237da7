package dev.cubby.core.service;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;

/** The SQL of activity across links. */
final class LinkTable {
  private LinkTable() {}

  /**
   * Linked sandboxes that were last used before one that links to them, with that one's time.
   * Copying the time, and not taking the present, keeps two that link to each other from living for
   * ever.
   */
  static Map<SandboxId, Instant> behind(Sql db, String holder, Instant now) {
    return db
        .select(
            """
            SELECT id, used_at FROM (
              SELECT t.id, t.last_used_at, CASE WHEN s.status = 'READY' AND EXISTS (SELECT 1 FROM processes p
                WHERE p.sandbox_id = s.id AND NOT p.drained AND p.status = 'RUNNING' AND NOT p.background)
                THEN ? ELSE s.last_used_at END AS used_at
              FROM services v JOIN sandboxes s ON s.id = v.sandbox_id JOIN sandboxes t ON t.id = v.linked_id
              WHERE v.linked_id IS NOT NULL AND s.ended_at IS NULL AND t.ended_at IS NULL AND t.holder = ?) links
            WHERE last_used_at < used_at
            """,
            now,
            holder)
        .list(row -> Map.entry(new SandboxId(row.text("id")), row.instant("used_at")))
        .stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                Map.Entry::getValue,
                (one, other) -> one.isAfter(other) ? one : other));
  }
}
