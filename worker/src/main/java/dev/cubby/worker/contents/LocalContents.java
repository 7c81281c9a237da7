package dev.cubby.worker.contents;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.settings.Installation;
import dev.cubby.worker.disk.LocalSnapshots;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the snapshots on this machine hold. */
public final class LocalContents implements SnapshotContents {
  public LocalContents(Installation installation, LocalSnapshots snapshots) {}

  @Override
  public Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<String> exportLayer(SnapshotId id, OutputStream layer) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream layer) {
    throw new UnsupportedOperationException();
  }
}
