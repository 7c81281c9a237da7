package dev.cubby.core.tar;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One entry of a layer, with ids as a sandbox sees them.
 *
 * @param type the header's type flag
 * @param target of a link; else empty
 * @param runs the parts of a regular file that the archive holds, in order; the rest is zeros
 */
public record TarEntry(
    char type,
    String path,
    String target,
    int mode,
    long uid,
    long gid,
    Instant modified,
    Map<String, String> xattrs,
    long size,
    List<Run> runs) {

  public record Run(long offset, long length) {
    public long end() {
      return offset + length;
    }
  }

  public static final char FILE = '0';
  public static final char HARD_LINK = '1';
  public static final char SYMBOLIC_LINK = '2';
  public static final char CHARACTER_DEVICE = '3';
  public static final char BLOCK_DEVICE = '4';
  public static final char FOLDER = '5';
  public static final char FIFO = '6';

  /** Before a name, says that the layers below lose it. */
  public static final String WHITEOUT = ".wh.";

  /** In a folder, says that the layers below lose all that they have there. */
  public static final String OPAQUE = ".wh..wh..opq";

  /** Linux's limit, less room for a whiteout's prefix and a folder's slash. */
  public static final int MAX_PATH_BYTES = 4090;

  public static final int MAX_COUNT = 3_000_000;
  public static final int MAX_RUNS = 1 << 18;

  /** One with nothing but a type and a path. */
  public static TarEntry bare(char type, String path) {
    return new TarEntry(type, path, "", 0, 0, 0, Instant.EPOCH, Map.of(), 0, List.of());
  }

  /** A file of root's, with no holes. */
  public static TarEntry file(String path, int mode, long size) {
    return new TarEntry(
        FILE, path, "", mode, 0, 0, Instant.EPOCH, Map.of(), size, List.of(new Run(0, size)));
  }

  /**
   * Whether a layer may carry an attribute. An overlay without root keeps its state in
   * user.overlay.
   */
  public static boolean isPortable(String key) {
    return (key.startsWith("user.") && !key.startsWith("user.overlay.") && key.indexOf('\0') < 0)
        || Set.of("security.capability", "system.posix_acl_access", "system.posix_acl_default")
            .contains(key);
  }

  /** The same under another name. */
  public TarEntry at(String otherPath) {
    return new TarEntry(type, otherPath, target, mode, uid, gid, modified, xattrs, size, runs);
  }

  /** A further name for it. It repeats the attributes, because some tools apply them again. */
  public TarEntry linkedTo(String earlier) {
    return new TarEntry(HARD_LINK, path, earlier, mode, uid, gid, modified, xattrs, 0, List.of());
  }

  public long storedBytes() {
    return runs.stream().mapToLong(Run::length).sum();
  }
}
