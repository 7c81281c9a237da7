package dev.cubby.core.workspace;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The disks and blobs that workspaces have given up. Each is recorded in the transaction that gives
 * it up, and forgotten only once it is gone.
 */
final class Litter {
  private static final Logger LOG = LoggerFactory.getLogger(Litter.class);

  private final Context context;
  private final Disks disks;
  private final Blobs blobs;

  Litter(Context context, Disks disks, Blobs blobs) {
    this.context = context;
    this.disks = disks;
    this.blobs = blobs;
  }

  /**
   * Records a disk's or a blob's id, if there is one.
   *
   * @param settlesAt until when someone may still be making it
   */
  static void add(Sql db, @Nullable Record id, Instant settlesAt) {
    if (id != null) {
      db.execute("INSERT INTO workspace_litter VALUES (?, ?)", id, settlesAt);
    }
  }

  /** Deletes what it can. A disk stays while a snapshot is still being taken of it. */
  void sweep() {
    Instant now = context.now();
    List<String> ids =
        context
            .store()
            .read(db ->
                db.select(
                        """
                        SELECT id FROM workspace_litter l WHERE NOT EXISTS
                          (SELECT 1 FROM snapshots WHERE disk_id = l.id AND state = 'TAKING')
                        """)
                    .list(Row::asText));
    for (String id : ids) {
      try {
        if (Ids.isValid(BlobId.PREFIX, id)) {
          blobs.delete(new BlobId(id));
        } else {
          disks.delete(new DiskId(id));
        }
        context
            .store()
            .change(db ->
                db.execute(
                    "DELETE FROM workspace_litter WHERE id = ? AND settles_at <= ?", id, now));
      } catch (CubbyException e) {
        LOG.debug("{} stays until the next round", id, e);
      }
    }
  }
}
