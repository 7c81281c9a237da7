package dev.cubby.worker.contents;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.disk.LocalSnapshots;
import dev.cubby.worker.disk.LocalSnapshots.Stored;
import dev.cubby.worker.layer.DeepStack;
import dev.cubby.worker.layer.Layers;
import dev.cubby.worker.layer.MergedFolder;
import dev.cubby.worker.linux.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the snapshots on this machine hold. */
public final class LocalContents implements SnapshotContents {
  private static final Logger LOG = LoggerFactory.getLogger(LocalContents.class);

  /** At its worst, one takes a fifth of the worker's heap. */
  private static final int COMPARISONS_AT_ONCE = 3;

  private static final Duration WAIT_FOR_TURN = Duration.ofSeconds(30);

  private interface Reading<T> {
    T read(MergedFolder before, MergedFolder after, LongPredicate untouched) throws IOException;
  }

  private final LocalSnapshots snapshots;
  private final int firstHostId;
  private final Layers layers;
  private final Semaphore comparisons = new Semaphore(COMPARISONS_AT_ONCE, true);

  public LocalContents(Installation installation, LocalSnapshots snapshots) {
    this.snapshots = snapshots;
    this.firstHostId = installation.firstHostId();
    this.layers = new Layers(firstHostId);
  }

  @Override
  public Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes) {
    awaitTurn();
    try {
      Comparison comparison = new Comparison(maxPaths, firstHostId);
      return read(
          from,
          to,
          (before, after, untouched) ->
              DeepStack.run(() -> comparison.between(before, after, untouched, maxTextBytes)));
    } catch (IOException e) {
      LOG.error("Could not compare {} with {}.", from, to, e);
      throw new CubbyException(
          ErrorCode.INTERNAL,
          "Could not read the files of %s.".formatted(to),
          "Retry. If it fails again, run `cubby doctor`; Cubby's log has the cause.",
          e);
    } finally {
      comparisons.release();
    }
  }

  @Override
  public List<String> exportLayer(SnapshotId id, OutputStream layer) throws IOException {
    return exportChanges(null, id, layer);
  }

  /** As {@link #exportLayer}, over another snapshot of its image if {@code base} names one. */
  public List<String> exportChanges(@Nullable SnapshotId base, SnapshotId id, OutputStream layer)
      throws IOException {
    try {
      return read(
          base,
          id,
          (before, after, untouched) ->
              layers.pack(before, after, base == null ? null : untouched, layer));
    } catch (LayerException e) {
      throw new CubbyException(
          e.code(),
          "%s cannot be exported: %s.".formatted(id, e.getMessage()),
          "Start a sandbox from it, delete what is not needed, and export a snapshot of that.",
          e);
    }
  }

  @Override
  public void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream layer)
      throws IOException {
    try {
      snapshots.create(
          id, image, (root, room) -> layers.apply(layer, root, new Allowance(maxBytes, room)));
    } catch (LayerException e) {
      throw e.asRefusedSnapshot();
    } catch (IOException e) {
      if (!FileErrors.isOutOfSpace(e)) {
        throw e;
      }
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Cubby's machine has no room for the snapshot. Nothing was kept.",
          "Stop sandboxes or delete snapshots that are no longer needed, then retry.",
          e);
    }
  }

  private void awaitTurn() {
    try {
      if (comparisons.tryAcquire(WAIT_FOR_TURN.toSeconds(), TimeUnit.SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new CubbyException(
        ErrorCode.UNAVAILABLE,
        "Cubby's machine is busy comparing other snapshots.",
        "Retry in a minute.");
  }

  private <T> T read(@Nullable SnapshotId from, SnapshotId to, Reading<T> reading)
      throws IOException {
    Stored later = snapshots.find(to);
    Stored earlier = from == null ? null : snapshots.find(from);
    if (earlier != null && !earlier.image().equals(later.image())) {
      throw CubbyException.invalid(
          "%s and %s cannot be compared, as their images differ.".formatted(from, to),
          "Compare two snapshots of one image.");
    }
    List<Path> lower = snapshots.lowerLayers(later.image());
    try (MergedFolder before = MergedFolder.root(earlier == null ? null : earlier.upper(), lower);
        MergedFolder after = MergedFolder.root(later.upper(), lower)) {
      return reading.read(
          before,
          after,
          earlier == null ? _ -> false : Divergence.untouched(earlier.upper(), later.upper()));
    } finally {
      // A snapshot that was deleted meanwhile may have shown only some of its files.
      snapshots.find(to);
      if (from != null) {
        snapshots.find(from);
      }
    }
  }
}
