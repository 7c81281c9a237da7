package dev.cubby.kubernetes.layer;

import com.github.luben.zstd.ZstdOutputStream;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Slow;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.tar.Compression;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;

/** Writes, reads and collects layers. They never change, so many things may refer to one. */
public final class Layers {
  private static final Duration LONGEST_WRITE = Duration.ofMinutes(2L * Slow.COPYING);
  private static final int ZSTD_LEVEL = 1;

  private final Store store;
  private final Blobs blobs;
  private final InstantSource clock;

  /** Writes a plain archive, leaves the stream open, and returns {@link Layer#leftOut}. */
  public interface Filler {
    List<String> writeTo(OutputStream tar) throws IOException;
  }

  public Layers(Store store, Blobs blobs, InstantSource clock) {
    this.store = store;
    this.blobs = blobs;
    this.clock = clock;
  }

  /** The result is collected within hours, unless it is {@link #keep kept}. */
  public Layer write(Filler filler) throws IOException {
    BlobId id = BlobId.random();
    store.change(db ->
        db.execute(
            "INSERT INTO layer_blobs VALUES (?, ?)", id, clock.instant().plus(LONGEST_WRITE)));
    MessageDigest plain = Digests.begin();
    List<String> leftOut = new ArrayList<>();
    AtomicLong plainBytes = new AtomicLong();
    try {
      Blobs.Stored stored =
          blobs.write(
              id,
              out -> {
                try (CountingOutputStream tar =
                    new CountingOutputStream(
                        new DigestOutputStream(new ZstdOutputStream(out, ZSTD_LEVEL), plain))) {
                  leftOut.addAll(filler.writeTo(tar));
                  plainBytes.set(tar.getByteCount());
                }
              });
      return new Layer(
          id,
          new ImageDigest("sha256:" + stored.sha256()),
          stored.bytes(),
          Digests.finish(plain),
          plainBytes.get(),
          List.copyOf(leftOut));
    } catch (IOException | RuntimeException e) {
      store.change(db -> release(db, id));
      throw e;
    }
  }

  /** Call it in the transaction that first refers to a layer. Safe to repeat. */
  public static void keep(Sql db, Layer layer) {
    db.execute(
        "INSERT INTO layers VALUES (?, ?) ON CONFLICT DO NOTHING",
        layer.blob(),
        Json.MAPPER.writeValueAsString(layer));
    release(db, layer.blob());
  }

  /** The plain archive. */
  public InputStream open(Layer layer) throws IOException {
    return Compression.plain(openCompressed(layer));
  }

  public InputStream openCompressed(Layer layer) throws IOException {
    return blobs.read(layer.blob());
  }

  /** Writes, reads and deletes a blob, and throws if one of these fails. */
  public void tryOut() throws IOException {
    Layer layer = write(_ -> List.of());
    try (InputStream back = open(layer)) {
      IOUtils.consume(back);
    }
    blobs.delete(layer.blob());
    store.change(db -> release(db, layer.blob()));
  }

  /** Deletes the layers that nothing refers to. */
  public void collect() {
    store.change(db ->
        db.execute(
            """
            DELETE FROM layers WHERE NOT EXISTS (SELECT 1 FROM kept_disks WHERE layer_id = layers.id)
            AND NOT EXISTS (SELECT 1 FROM kept_snapshots WHERE layer_id = layers.id)
            AND NOT EXISTS (SELECT 1 FROM kept_image_layers WHERE layer_id = layers.id)
            """));
    for (BlobId id :
        store.read(db ->
            db.select(
                    """
                    SELECT id FROM layer_blobs b WHERE writing_until < ?
                    AND NOT EXISTS (SELECT 1 FROM layers WHERE id = b.id)
                    """,
                    clock.instant())
                .list(row -> new BlobId(row.asText())))) {
      blobs.delete(id);
      store.change(db -> db.execute("DELETE FROM layer_blobs WHERE id = ?", id));
    }
  }

  public static CubbyException unreadable(IOException cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "A layer could not be moved to or from the bucket: %s.".formatted(cause.getMessage()),
        "Retry. If this lasts, the owner should run cubby doctor.",
        cause);
  }

  private static void release(Sql db, BlobId id) {
    db.execute("UPDATE layer_blobs SET writing_until = 0 WHERE id = ?", id);
  }
}
