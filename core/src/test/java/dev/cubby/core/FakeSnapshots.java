package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.jspecify.annotations.Nullable;

/** The snapshots of a {@link FakeMachine}, on whose disks all files are one piece of text. */
final class FakeSnapshots implements Snapshots, SnapshotContents {
  final Map<SnapshotId, String> stored = new ConcurrentHashMap<>();
  volatile boolean hostFull;
  volatile boolean costly;
  volatile CountDownLatch takeGate = new CountDownLatch(0);
  volatile CountDownLatch restoreGate = new CountDownLatch(0);
  private final Map<DiskId, String> disks;

  FakeSnapshots(Map<DiskId, String> disks) {
    this.disks = disks;
  }

  @Override
  public void take(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    FakeMachine.pass(takeGate);
    requireRoom();
    stored.computeIfAbsent(id, _ -> present(disks.get(disk)));
  }

  @Override
  public Outcome checkpoint(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    if (present(disks.get(disk)).equals(previous == null ? "" : stored.get(previous))) {
      return Outcome.UNCHANGED;
    }
    if (costly) {
      return Outcome.COSTLY;
    }
    take(id, disk, previous);
    return Outcome.TAKEN;
  }

  @Override
  public void restore(SnapshotId id, DiskId disk) {
    FakeMachine.pass(restoreGate);
    requireRoom();
    disks.computeIfAbsent(disk, _ -> present(stored.get(id)));
  }

  @Override
  public Set<SnapshotId> list() {
    return Set.copyOf(stored.keySet());
  }

  @Override
  public long usedBytes(SnapshotId id) {
    return stored.getOrDefault(id, "").length();
  }

  @Override
  public void delete(SnapshotId id) {
    stored.remove(id);
  }

  @Override
  public Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes) {
    String before = from == null ? "" : present(stored.get(from));
    String after = present(stored.get(to));
    return before.equals(after)
        ? new Changes(List.of(), 0, 0, 0, 0, false)
        : new Changes(
            List.of(new Changes.Change(Changes.Kind.MODIFIED, "/workspace/file", before, after)),
            0,
            1,
            0,
            before.length(),
            false);
  }

  @Override
  public List<String> exportLayer(SnapshotId id, OutputStream layer) throws IOException {
    layer.write(present(stored.get(id)).getBytes(UTF_8));
    return List.of();
  }

  @Override
  public void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream layer)
      throws IOException {
    requireRoom();
    byte[] bytes = layer.readAllBytes();
    if (ZstdUtils.matches(bytes, bytes.length)) {
      try (InputStream plain = new ZstdInputStream(new ByteArrayInputStream(bytes))) {
        bytes = plain.readAllBytes();
      }
    }
    stored.put(id, new String(bytes, UTF_8));
  }

  private void requireRoom() {
    if (hostFull) {
      throw new CubbyException(ErrorCode.NO_CAPACITY, "The host is full.", "Free space.");
    }
  }

  private static String present(@Nullable String files) {
    if (files == null) {
      throw CubbyException.notFound("It is not there.", "Use another.");
    }
    return files;
  }
}
