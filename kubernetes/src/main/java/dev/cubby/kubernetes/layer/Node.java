package dev.cubby.kubernetes.layer;

import dev.cubby.core.tar.Raw;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.sdk.internal.Json;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What a {@link FileTree} knows of a path. A hard link is its file again.
 *
 * @param content a hash of a file's bytes or a link's target
 * @param xattrs a hash of its extended attributes
 * @param text whether it begins like text
 */
public record Node(
    char type,
    int mode,
    int uid,
    int gid,
    long size,
    long modifiedSeconds,
    long content,
    long xattrs,
    boolean text,
    Origin origin) {

  /** A folder that a layer has only the children of. */
  static final Node IMPLIED =
      new Node(TarEntry.FOLDER, 0755, 0, 0, 0, 0, 0, 0, false, new Origin(-1, 0));

  private static final int GLANCE_BYTES = 4096;

  /** Which entry of which layer has it. */
  public record Origin(int layer, int ordinal) {}

  /** Reads a file's content, which for anything else is empty. */
  static Node of(TarEntry entry, Origin origin, InputStream content) throws IOException {
    long hash = hash(entry.target());
    boolean text = false;
    if (entry.type() == TarEntry.FILE) {
      MessageDigest digest = DigestUtils.getSha256Digest();
      byte[] glance = content.readNBytes((int) Math.min(entry.storedBytes(), GLANCE_BYTES));
      boolean dense = entry.storedBytes() == entry.size();
      text = dense && Raw.of(glance).indexOf('\0') < 0;
      digest.update(glance);
      if (glance.length < entry.storedBytes()) {
        DigestUtils.updateDigest(digest, content);
      }
      if (!dense) {
        entry.runs().stream()
            .filter(run -> run.length() > 0)
            .forEach(run -> digest.update(Raw.bytes(run.toString())));
      }
      hash = ByteBuffer.wrap(digest.digest()).getLong();
    }
    return new Node(
        entry.type(),
        entry.type() == TarEntry.SYMBOLIC_LINK ? 0777 : entry.mode(),
        (int) entry.uid(),
        (int) entry.gid(),
        entry.size(),
        entry.modified().getEpochSecond(),
        hash,
        hash(entry.xattrs()),
        text,
        origin);
  }

  public boolean isFolder() {
    return type == TarEntry.FOLDER;
  }

  /** Whether the two differ in nothing but their times and where they come from. */
  public boolean isSameAs(Node other) {
    return type == other.type
        && mode == other.mode
        && uid == other.uid
        && gid == other.gid
        && size == other.size
        && content == other.content
        && xattrs == other.xattrs;
  }

  /** Whether something that a walk found, and that the kernel says is old, can be this. */
  public boolean resembles(TarEntry found) {
    return type == found.type()
        && switch (type) {
          case TarEntry.SYMBOLIC_LINK -> content == hash(found.target());
          case TarEntry.FOLDER ->
              mode == found.mode()
                  && uid == found.uid()
                  && gid == found.gid()
                  && xattrs == hash(found.xattrs())
                  && modifiedSeconds == found.modified().getEpochSecond();
          default -> size == found.size() && modifiedSeconds == found.modified().getEpochSecond();
        };
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeChar(type);
    out.writeInt(mode);
    out.writeInt(uid);
    out.writeInt(gid);
    out.writeLong(size);
    out.writeLong(modifiedSeconds);
    out.writeLong(content);
    out.writeLong(xattrs);
    out.writeBoolean(text);
    out.writeInt(origin.layer());
    out.writeInt(origin.ordinal());
  }

  static Node readFrom(DataInput in) throws IOException {
    return new Node(
        in.readChar(),
        in.readInt(),
        in.readInt(),
        in.readInt(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readBoolean(),
        new Origin(in.readInt(), in.readInt()));
  }

  private static long hash(Map<String, String> xattrs) {
    return xattrs.isEmpty() ? 0 : hash(Json.MAPPER.writeValueAsString(new TreeMap<>(xattrs)));
  }

  private static long hash(String text) {
    return text.isEmpty() ? 0 : ByteBuffer.wrap(DigestUtils.sha256(text)).getLong();
  }
}
