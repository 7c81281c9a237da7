package dev.cubby.core.workspace;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdOutputStream;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/** Turns a workspace's disk into an archive, which is one OCI layer in zstd, and back. */
final class Archives {
  /** Its size was checked when it was written, and its hash shows that it is still the same. */
  private static final long ANY_SIZE = 1L << 60;

  private final Context context;
  private final Machine machine;
  private final SnapshotKeeper snapshots;
  private final Blobs blobs;

  /** An archive that is known to restore, with a sentence for each kind of thing it left out. */
  record Packed(Blobs.Stored blob, List<String> leftOut) {}

  Archives(Context context, Machine machine, SnapshotKeeper snapshots, Blobs blobs) {
    this.context = context;
    this.machine = machine;
    this.snapshots = snapshots;
    this.blobs = blobs;
  }

  /** Writes the archive, then unpacks it on trial, since the disk will be deleted on its word. */
  Packed pack(WorkspaceRow workspace) throws IOException {
    DiskId disk = requireNonNull(workspace.disk());
    BlobId archive = requireNonNull(workspace.archive());
    Image image = requireNonNull(workspace.image());
    endWriters(workspace);
    List<String> leftOut = new ArrayList<>();
    Blobs.Stored blob =
        snapshots.scratch(
            workspace.project(),
            image,
            snapshot -> {
              machine.snapshots().take(snapshot, disk, null);
              return blobs.write(
                  archive,
                  out -> {
                    try (OutputStream layer = new ZstdOutputStream(out)) {
                      leftOut.addAll(machine.contents().exportLayer(snapshot, layer));
                    }
                  });
            });
    // With room for a disk that has outgrown a polled quota, and for what a layer adds to its
    // files.
    long maxBytes =
        2 * Math.max(context.settings().get(Settings.DISK), machine.disks().usedBytes(disk));
    unpack(workspace, blob.sha256(), maxBytes, _ -> {});
    return new Packed(blob, leftOut);
  }

  /** Makes the workspace's disk from its archive. */
  void restore(WorkspaceRow workspace) throws IOException {
    DiskId disk = requireNonNull(workspace.disk());
    unpack(
        workspace,
        requireNonNull(workspace.archiveSha256()),
        ANY_SIZE,
        snapshot -> machine.snapshots().restore(snapshot, disk));
  }

  /** A sandbox lets go of its workspace when it begins to stop, so it may still be writing. */
  private void endWriters(WorkspaceRow workspace) {
    context.store().read(db -> WorkspaceTable.sandboxes(db, workspace.id())).stream()
        .filter(machine.runtime().running()::contains)
        .forEach(machine.runtime()::stop);
  }

  private void unpack(
      WorkspaceRow workspace, String sha256, long maxBytes, Consumer<SnapshotId> use)
      throws IOException {
    BlobId archive = requireNonNull(workspace.archive());
    Image image = requireNonNull(workspace.image());
    try (InputStream stored = blobs.read(archive)) {
      if (!DigestUtils.sha256Hex(stored).equals(sha256)) {
        throw new CubbyException(
            ErrorCode.INTERNAL,
            "Its archive, the stored file %s, is damaged: it is not what was written."
                .formatted(archive),
            "Check the server's disk. Put that file back from a backup, then try again.");
      }
    }
    snapshots.scratch(
        workspace.project(),
        image,
        snapshot -> {
          try (InputStream layer = blobs.read(archive)) {
            machine.contents().importLayer(snapshot, image.digest(), maxBytes, layer);
          }
          use.accept(snapshot);
          return snapshot;
        });
  }
}
