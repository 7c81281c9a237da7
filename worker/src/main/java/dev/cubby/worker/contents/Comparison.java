package dev.cubby.worker.contents;

import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Changes.Kind;
import dev.cubby.core.runtime.Shortlist;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.MergedFolder;
import dev.cubby.worker.layer.Node;
import dev.cubby.worker.layer.Walk;
import dev.cubby.worker.linux.OpenFile;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Changes} between two trees. Times never decide: they can be set at will. */
final class Comparison {
  /** With the wait for its turn, just under the time for which a caller waits. */
  private static final Duration DEADLINE = Duration.ofSeconds(140);

  private static final int CHUNK_BYTES = 64 << 10;

  private final Shortlist changes;
  private final int firstHostId;
  private final long started = System.nanoTime();
  private final byte[] earlierChunk = new byte[CHUNK_BYTES];
  private final byte[] laterChunk = new byte[CHUNK_BYTES];
  private long supersededBytes;

  Comparison(int maxPaths, int firstHostId) {
    this.changes = new Shortlist(maxPaths);
    this.firstHostId = firstHostId;
  }

  Changes between(MergedFolder before, MergedFolder after, LongPredicate untouched, int maxText)
      throws IOException {
    if (before.self().inUpper() ? !same(before.self(), after.self()) : !isBlank(after.self())) {
      changes.add(Kind.MODIFIED, "", true);
    }
    new Walk(untouched, this::visit).through(before, after);
    Excerpts excerpts = new Excerpts(before, after, maxText);
    List<Changes.Change> listed = changes.listed(excerpts::describe);
    return new Changes(
        listed,
        changes.count(Kind.ADDED),
        changes.count(Kind.MODIFIED),
        changes.count(Kind.DELETED),
        supersededBytes,
        excerpts.leftOut());
  }

  private boolean visit(String path, @Nullable Node before, @Nullable Node after)
      throws IOException {
    checkDeadline();
    if (before != null && after != null && before.isFolder() == after.isFolder()) {
      if (!same(before, after)) {
        changes.add(Kind.MODIFIED, path, after.isFolder());
        supersede(before);
      }
      return true;
    }
    if (before != null) {
      changes.add(Kind.DELETED, path, before.isFolder());
      supersedeAll(before);
    }
    if (after != null) {
      changes.add(Kind.ADDED, path, after.isFolder());
    }
    return true;
  }

  /** An empty disk's root is its own, not its image's. */
  private boolean isBlank(Node root) throws IOException {
    Status status = root.status();
    return status.mode() == 0755
        && status.uid() == firstHostId
        && status.gid() == firstHostId
        && List.of().equals(root.xattrs().keys());
  }

  private boolean same(Node before, Node after) throws IOException {
    Status was = before.status();
    Status is = after.status();
    return was.type() == is.type()
        && was.mode() == is.mode()
        && was.uid() == is.uid()
        && was.gid() == is.gid()
        && before.target().equals(after.target())
        && sameXattrs(before, after)
        && (is.type() != Status.Type.FILE || (was.size() == is.size() && sameBytes(before, after)));
  }

  private static boolean sameXattrs(Node before, Node after) throws IOException {
    List<String> keys = before.xattrs().keys();
    if (!Objects.equals(keys, after.xattrs().keys())) {
      return false;
    }
    for (String key : keys == null ? List.<String>of() : keys) {
      if (!Objects.equals(before.xattrs().get(key), after.xattrs().get(key))) {
        return false;
      }
    }
    return true;
  }

  private boolean sameBytes(Node before, Node after) throws IOException {
    long size = after.status().size();
    try (OpenFile earlier = before.open();
        OpenFile later = after.open()) {
      for (long at = 0; at < size; ) {
        checkDeadline();
        int length = (int) Math.min(CHUNK_BYTES, size - at);
        earlier.read(at, earlierChunk, length);
        later.read(at, laterChunk, length);
        if (!Arrays.equals(earlierChunk, 0, length, laterChunk, 0, length)) {
          return false;
        }
        at += length;
        at = at == size ? size : Math.min(earlier.nextData(at), later.nextData(at));
      }
    }
    return true;
  }

  /** Reads only the disk's part of a folder, so the size of the image does not matter. */
  private void supersedeAll(Node gone) throws IOException {
    supersede(gone);
    if (gone.isFolder()) {
      try (MergedFolder held = MergedFolder.upperOf(gone)) {
        new Walk(
                (_, _, node) -> {
                  checkDeadline();
                  supersede(Objects.requireNonNull(node));
                  return true;
                })
            .through(MergedFolder.EMPTY, held);
      }
    }
  }

  private void supersede(Node node) {
    if (node.inUpper() && !node.isFolder()) {
      supersededBytes += node.status().usedBytes();
    }
  }

  private void checkDeadline() {
    if (System.nanoTime() - started > DEADLINE.toNanos()) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "Comparing the snapshots took more than %d seconds.".formatted(DEADLINE.toSeconds()),
          "Compare two that are closer together. Both can still be restored.");
    }
  }
}
