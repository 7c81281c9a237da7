package dev.cubby.kubernetes.layer;

import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.TarEntry;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;

/** Paths as layers have them: raw, relative, and empty for the root. */
public final class RawPaths {
  /** Depth first, and by bytes within each folder. */
  public static final Comparator<String> ORDER = RawPaths::compare;

  private RawPaths() {}

  public static String folderOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public static String join(String folder, String name) {
    return folder.isEmpty() ? name : folder + "/" + name;
  }

  /** Whether it is that folder, or lies below it. */
  public static boolean isWithin(String path, String folder) {
    return folder.isEmpty()
        || (path.startsWith(folder)
            && (path.length() == folder.length() || path.charAt(folder.length()) == '/'));
  }

  /** The least text that comes after a path and all that is below it. */
  static String beyond(String path) {
    return path.isEmpty() ? "\u0100" : path + "\1";
  }

  /** Reads a path as any tool may have written it. */
  public static String normalize(String path) throws LayerException {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..") && names.pollLast() == null) {
        throw LayerException.invalid(
            "%s would leave the root".formatted(LayerException.quote(path)));
      }
      if (!name.isEmpty() && !name.equals(".") && !name.equals("..")) {
        names.add(name);
      }
    }
    String plain = String.join("/", names);
    if (plain.contains("\0")
        || plain.length() > TarEntry.MAX_PATH_BYTES + TarEntry.WHITEOUT.length()) {
      throw LayerException.invalid("%s cannot be a path".formatted(LayerException.quote(path)));
    }
    return plain;
  }

  private static int compare(String one, String other) {
    for (int at = 0; at < Math.min(one.length(), other.length()); at++) {
      char left = one.charAt(at);
      char right = other.charAt(at);
      if (left != right) {
        return (left == '/' ? 0 : left) - (right == '/' ? 0 : right);
      }
    }
    return one.length() - other.length();
  }
}
