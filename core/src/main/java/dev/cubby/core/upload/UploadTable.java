package dev.cubby.core.upload;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of upload links, which are known by the hash of their secret. */
final class UploadTable {
  private UploadTable() {}

  /**
   * A link as stored.
   *
   * @param taken whether a whole upload has arrived, and is being put in place
   */
  record Slot(
      String hash,
      SandboxId sandbox,
      String path,
      @Nullable String user,
      boolean taken,
      boolean used) {
    boolean isFolder() {
      return path.endsWith("/");
    }
  }

  static void add(
      Sql db,
      String hash,
      SandboxId sandbox,
      String path,
      @Nullable String user,
      Instant expiresAt) {
    db.execute(
        "INSERT INTO uploads VALUES (?, ?, ?, ?, NULL, FALSE, ?)",
        hash,
        sandbox,
        path,
        user,
        expiresAt);
  }

  static Optional<Slot> find(Sql db, String hash) {
    return db.select("SELECT * FROM uploads WHERE secret_hash = ?", hash)
        .first(row ->
            new Slot(
                hash,
                new SandboxId(row.text("sandbox_id")),
                row.text("path"),
                row.textOrNull("account"),
                row.textOrNull("taker") != null,
                row.flag("used")));
  }

  static long countUnused(Sql db, SandboxId sandbox, Instant now) {
    return db.select(
            "SELECT COUNT(*) FROM uploads WHERE sandbox_id = ? AND NOT used AND expires_at > ?",
            sandbox,
            now)
        .one(Row::asNumber);
  }

  /** Succeeds for one upload at a time, and for none once the link is used. */
  static boolean take(Sql db, String hash, String server) {
    return db.execute(
            "UPDATE uploads SET taker = ? WHERE secret_hash = ? AND taker IS NULL AND NOT used",
            server,
            hash)
        > 0;
  }

  static void release(Sql db, String hash, boolean used) {
    db.execute("UPDATE uploads SET taker = NULL, used = ? WHERE secret_hash = ?", used, hash);
  }

  static void releaseAll(Sql db, String server) {
    db.execute("UPDATE uploads SET taker = NULL WHERE taker = ?", server);
  }

  static void deleteExpired(Sql db, Instant before) {
    db.execute("DELETE FROM uploads WHERE expires_at < ?", before);
  }
}
