package dev.cubby.core.service;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The SQL of further keys to a preview, with which a reviewer never learns the lasting one. They
 * end when that is replaced, and when the service is pointed elsewhere or removed.
 */
public final class GuestKeys {
  private GuestKeys() {}

  /** The key opens nothing if the service has just lost its preview. */
  public static String add(Sql db, SandboxId sandbox, String service, Instant expiresAt) {
    String key = ServiceTable.newKey();
    db.execute(
        "INSERT INTO guest_keys SELECT ?, sandbox_id, name, ? FROM services WHERE sandbox_id = ?"
            + " AND name = ? AND preview_key IS NOT NULL",
        key,
        expiresAt,
        sandbox,
        service);
    return key;
  }

  public static Optional<ServiceRow> find(Sql db, String key, Instant now) {
    return db.select("SELECT * FROM guest_keys WHERE preview_key = ? AND expires_at > ?", key, now)
        .first(row -> Map.entry(new SandboxId(row.text("sandbox_id")), row.text("service")))
        .flatMap(guest -> ServiceTable.find(db, guest.getKey(), guest.getValue()));
  }

  public static void remove(Sql db, String key) {
    db.execute("DELETE FROM guest_keys WHERE preview_key = ?", key);
  }

  static void removeAll(Sql db, ServiceRow service) {
    db.execute(
        "DELETE FROM guest_keys WHERE sandbox_id = ? AND service = ?",
        service.sandbox(),
        service.name());
  }
}
