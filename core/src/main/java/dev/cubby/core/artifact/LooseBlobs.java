package dev.cubby.core.artifact;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.store.Sql;
import java.util.List;

/** The SQL of blobs that no artifact holds, which are on record so that a crash leaks none. */
final class LooseBlobs {
  private LooseBlobs() {}

  static void beginWriting(Sql db, BlobId blob, String server) {
    db.execute("INSERT INTO loose_blobs VALUES (?, ?)", blob, server);
  }

  /** Hands a blob over to an artifact. False if it was given up meanwhile. */
  static boolean adopt(Sql db, BlobId blob) {
    return db.execute("DELETE FROM loose_blobs WHERE id = ? AND writer IS NOT NULL", blob) > 0;
  }

  static void giveUp(Sql db, BlobId blob) {
    db.execute(
        "INSERT INTO loose_blobs VALUES (?, NULL) ON CONFLICT (id) DO UPDATE SET writer = NULL",
        blob);
  }

  static void giveUpAll(Sql db, String server) {
    db.execute("UPDATE loose_blobs SET writer = NULL WHERE writer = ?", server);
  }

  static List<BlobId> givenUp(Sql db) {
    return db.select("SELECT id FROM loose_blobs WHERE writer IS NULL")
        .list(row -> new BlobId(row.asText()));
  }

  static void forget(Sql db, BlobId blob) {
    db.execute("DELETE FROM loose_blobs WHERE id = ?", blob);
  }
}
