package dev.cubby.worker.linux;

import dev.cubby.core.tar.Raw;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The extended attributes of one entry of an open folder. Keys and values are {@link Raw}. */
public final class Xattrs {
  public static final String CAPABILITY = "security.capability";
  public static final String ACCESS_ACL = "system.posix_acl_access";
  public static final String DEFAULT_ACL = "system.posix_acl_default";

  private final byte[] path;

  Xattrs(String path) {
    this.path = Raw.bytes(path);
  }

  /** Whether a sandbox can set it. The rest belong to the host or to the overlay. */
  private static boolean isOrdinary(String key) {
    return (key.startsWith("user.") && !OverlayAttributes.includes(key))
        || List.of(CAPABILITY, ACCESS_ACL, DEFAULT_ACL).contains(key);
  }

  /** The ordinary keys, sorted; null if there are more than Linux can list. */
  public @Nullable List<String> keys() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      int length = Libc.call("llistxattr", path, Libc.NULL, 0);
      if (length == 0) {
        return List.of();
      }
      MemorySegment keys = arena.allocate(length);
      String all = Raw.of(keys, 0, Libc.call("llistxattr", path, keys, length));
      return Stream.of(all.split("\0")).filter(Xattrs::isOrdinary).sorted().toList();
    } catch (SystemCallException e) {
      FileErrors.expect(e, FileErrors.E2BIG, Errno.EOPNOTSUPP);
      return e.errno() == FileErrors.E2BIG ? null : List.of();
    }
  }

  public @Nullable String get(String key) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      int length = Libc.call("lgetxattr", path, Raw.bytes(key), Libc.NULL, 0);
      MemorySegment value = arena.allocate(length);
      return Raw.of(value, 0, Libc.call("lgetxattr", path, Raw.bytes(key), value, length));
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENODATA, Errno.EOPNOTSUPP);
      return null;
    }
  }

  /** Leaves these as the only ordinary ones, as far as the file system has their kinds. */
  void replace(Map<String, String> wanted) throws IOException {
    List<String> present = keys();
    for (String key : present == null ? List.<String>of() : present) {
      Libc.call("lremovexattr", path, Raw.bytes(key));
    }
    for (Map.Entry<String, String> xattr : wanted.entrySet()) {
      String value = xattr.getValue();
      try {
        Libc.call(
            "lsetxattr", path, Raw.bytes(xattr.getKey()), Raw.bytes(value), value.length(), 0);
      } catch (SystemCallException e) {
        FileErrors.expect(e, Errno.EOPNOTSUPP);
      }
    }
  }
}
