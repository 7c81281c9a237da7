package dev.cubby.kubernetes.layer;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.TreeMap;

/** What a layer does to the files below it. Paths are {@link RawPaths}. */
public interface Edits {
  /**
   * Anything but a device, with only the extended attributes that a layer may carry.
   *
   * @param ordinal its place in the layer
   */
  void put(TarEntry entry, int ordinal, InputStream content) throws IOException;

  default void delete(String path) throws IOException {}

  /** The layers below lose all that they have in this folder. */
  default void empty(String folder) throws IOException {}

  /** Reads a plain archive up to its end marker. Throws {@link LayerException} for a bad one. */
  static void read(InputStream archive, Edits edits) throws IOException {
    TarReader tar = new TarReader(archive);
    int ordinal = 0;
    for (TarEntry entry; (entry = tar.next()) != null; ordinal++) {
      if (ordinal == TarEntry.MAX_COUNT) {
        throw LayerException.tooLarge("it has more than %d entries".formatted(TarEntry.MAX_COUNT));
      }
      String path = RawPaths.normalize(entry.path());
      String name = RawPaths.nameOf(path);
      if (name.equals(TarEntry.OPAQUE)) {
        edits.empty(RawPaths.folderOf(path));
      } else if (name.startsWith(TarEntry.WHITEOUT)) {
        edits.delete(deleted(path));
      } else if (path.isEmpty() && entry.type() != TarEntry.FOLDER) {
        throw LayerException.invalid("its root is no folder");
      } else if ("01256".indexOf(entry.type()) >= 0) {
        edits.put(tidy(entry, path), ordinal, tar.content());
      }
    }
  }

  /** An entry with another path, and with no attribute that belongs to its machine. */
  static TarEntry tidy(TarEntry entry, String path) throws LayerException {
    Map<String, String> xattrs = new TreeMap<>(entry.xattrs());
    xattrs.keySet().removeIf(key -> !TarEntry.isPortable(key));
    return new TarEntry(
        entry.type(),
        path,
        entry.type() == TarEntry.HARD_LINK ? RawPaths.normalize(entry.target()) : entry.target(),
        entry.mode(),
        id(entry.uid()),
        id(entry.gid()),
        entry.modified(),
        xattrs,
        entry.size(),
        entry.runs());
  }

  /** One that a sandbox may lack becomes nobody's, as on a single machine. */
  private static long id(long id) {
    return id >= 0 && id < Installation.SANDBOX_IDS ? id : Installation.SANDBOX_IDS - 1;
  }

  private static String deleted(String whiteout) throws LayerException {
    String name = RawPaths.nameOf(whiteout).substring(TarEntry.WHITEOUT.length());
    if (name.matches("\\.{0,2}")) {
      throw LayerException.invalid("%s deletes nothing".formatted(LayerException.quote(whiteout)));
    }
    return RawPaths.join(RawPaths.folderOf(whiteout), name);
  }
}
