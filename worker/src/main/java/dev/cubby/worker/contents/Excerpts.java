package dev.cubby.worker.contents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.runtime.Changes.Change;
import dev.cubby.core.runtime.Changes.Kind;
import dev.cubby.worker.layer.MergedFolder;
import dev.cubby.worker.layer.Node;
import dev.cubby.worker.linux.OpenFile;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Reads the text of changed files, whole or not at all, for as long as there is room. */
final class Excerpts {
  private record Text(String value, int bytes) {}

  /** Even where JSON makes six bytes of each, the worker's reply has room for this. */
  private static final int MAX_BYTES = 4 << 20;

  private static final int GLANCE_BYTES = 4096;
  private static final Text NONE = new Text("", 0);

  private final MergedFolder before;
  private final MergedFolder after;
  private final boolean wanted;
  private int room;
  private boolean leftOut;

  Excerpts(MergedFolder before, MergedFolder after, int maxBytes) {
    this.before = before;
    this.after = after;
    this.wanted = maxBytes > 0;
    this.room = Math.min(maxBytes, MAX_BYTES);
  }

  /** Whether something that begins like text did not fit. */
  boolean leftOut() {
    return leftOut;
  }

  Change describe(Kind kind, String path, String shown) throws IOException {
    Text was = !wanted ? null : kind == Kind.ADDED ? NONE : read(before, path, room);
    Text is =
        was == null ? null : kind == Kind.DELETED ? NONE : read(after, path, room - was.bytes());
    if (was == null || is == null) {
      return new Change(kind, shown, null, null);
    }
    room -= was.bytes() + is.bytes();
    return new Change(kind, shown, was.value(), is.value());
  }

  private @Nullable Text read(MergedFolder folder, String path, int maxBytes) throws IOException {
    String[] parts = path.split("/", 2);
    Node node = folder.find(parts[0]);
    if (node == null) {
      return null;
    }
    if (parts.length == 2) {
      try (MergedFolder inner = folder.enter(node)) {
        return read(inner, parts[1], maxBytes);
      }
    }
    long size = node.status().size();
    if (node.status().type() != Status.Type.FILE || (size > maxBytes && leftOut)) {
      return null;
    }
    try (OpenFile file = node.open()) {
      if (withoutNul(file, (int) Math.min(size, GLANCE_BYTES)) == null) {
        return null;
      }
      leftOut |= size > maxBytes;
      return size > maxBytes ? null : decode(withoutNul(file, (int) size));
    }
  }

  private static byte @Nullable [] withoutNul(OpenFile file, int length) throws IOException {
    byte[] bytes = new byte[length];
    file.read(0, bytes, length);
    for (byte value : bytes) {
      if (value == 0) {
        return null;
      }
    }
    return bytes;
  }

  private static @Nullable Text decode(byte @Nullable [] bytes) {
    try {
      return bytes == null
          ? null
          : new Text(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), bytes.length);
    } catch (CharacterCodingException binary) {
      return null;
    }
  }
}
