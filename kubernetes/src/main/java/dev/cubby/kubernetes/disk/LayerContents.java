package dev.cubby.kubernetes.disk;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.store.Store;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.LayerStream;
import dev.cubby.core.tar.TarWriter;
import dev.cubby.kubernetes.image.ImageShelf;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** What snapshots hold. Each is stored in its portable form. */
public final class LayerContents implements SnapshotContents {
  private static final int COMPARISONS_AT_ONCE = 2;

  private final Store store;
  private final Layers layers;
  private final ImageShelf images;
  private final Semaphore comparisons = new Semaphore(COMPARISONS_AT_ONCE, true);

  public LayerContents(Store store, Layers layers, ImageShelf images) {
    this.store = store;
    this.layers = layers;
    this.images = images;
  }

  @Override
  public Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes) {
    Saved later = find(to);
    Saved earlier = from == null ? new Saved(later.image(), null) : find(from);
    if (!earlier.image().equals(later.image())) {
      throw CubbyException.invalid(
          "%s and %s cannot be compared, as their images differ.".formatted(from, to),
          "Compare two snapshots of one image.");
    }
    comparisons.acquireUninterruptibly();
    try {
      return new Comparison(layers, images, earlier, later).run(maxPaths, maxTextBytes);
    } catch (LayerException e) {
      throw new CubbyException(
          e.code(),
          "%s cannot be compared: %s.".formatted(to, e.getMessage()),
          "Compare with a command, such as git status.",
          e);
    } catch (IOException e) {
      throw Layers.unreadable(e);
    } finally {
      comparisons.release();
    }
  }

  @Override
  public List<String> exportLayer(SnapshotId id, OutputStream out) throws IOException {
    Layer layer = find(id).layer();
    if (layer == null) {
      new TarWriter(out).finish();
      return List.of();
    }
    try (InputStream archive = layers.open(layer)) {
      archive.transferTo(out);
    }
    return layer.leftOut();
  }

  @Override
  public void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream stream)
      throws IOException {
    var _ = images.get(image);
    if (store.read(db -> SavedTable.snapshot(db, id)).isPresent()) {
      return;
    }
    try {
      Layer layer =
          layers.write(tar -> {
            try (LayerStream plain =
                new LayerStream(stream, new Allowance(maxBytes, () -> {}), tar)) {
              if (!plain.isEmpty()) {
                Edits.read(plain, (_, _, content) -> IOUtils.consume(content));
              }
              plain.drain();
            }
            return List.of();
          });
      store.change(db -> {
        Layers.keep(db, layer);
        SavedTable.addSnapshot(db, id, new Saved(image, layer));
      });
    } catch (LayerException e) {
      throw e.asRefusedSnapshot();
    }
  }

  private Saved find(SnapshotId id) {
    return store.read(db -> SavedTable.require(db, id));
  }
}
