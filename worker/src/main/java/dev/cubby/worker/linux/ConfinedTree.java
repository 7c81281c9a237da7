package dev.cubby.worker.linux;

import static dev.cubby.worker.linux.OpenFolder.AT_SYMLINK_NOFOLLOW;

import dev.cubby.core.tar.Raw;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes and removes files under a root that nobody else can reach. The kernel resolves each parent
 * folder as if that root were {@code /}, and the last part of a path is replaced, never followed,
 * so no link leads outside. Paths are {@link Raw} and relative, and hold no {@code .} or {@code
 * ..}. A folder keeps its time whatever happens in it.
 */
public final class ConfinedTree implements AutoCloseable {
  /** With ids as the host sees them, also inside the extended attributes. */
  public record Attributes(
      int uid, int gid, int mode, Instant modified, Map<String, String> xattrs) {}

  /** Writes a new file's content. */
  public interface Content {
    void writeTo(OpenFile file) throws IOException;
  }

  /** Chooses what a removal leaves. */
  public interface Spared {
    boolean includes(String path) throws IOException;
  }

  /** Gives the attributes of a missing parent, which is about to be made. */
  public interface ImpliedFolders {
    Attributes next() throws IOException;
  }

  private interface Creation {
    void create(OpenFolder parent, String name) throws IOException;
  }

  /** The folder being worked in. Neighbours come together, so it stays open. */
  private record Place(String path, OpenFolder folder, Instant modified) {}

  private static final int AT_REMOVEDIR = 0x200;
  private static final int MAX_DEPTH = 2048;

  private final OpenFolder root;
  private final ImpliedFolders implied;
  private @Nullable Place place;

  public ConfinedTree(Path root, ImpliedFolders implied) throws IOException {
    this.root = OpenFolder.open(root);
    this.implied = implied;
  }

  /** A folder that is already there keeps its content. The root's path is empty. */
  public void folder(String path, Attributes attributes) throws IOException {
    if (path.isEmpty()) {
      leave();
      apply(root, ".", attributes);
      return;
    }
    OpenFolder parent = enter(folderOf(path));
    Status present = parent.find(nameOf(path));
    if (present == null || !present.isFolder()) {
      replace(path, (at, name) -> Libc.call("mkdirat", at.descriptor(), Raw.bytes(name), 0700));
    }
    apply(parent, nameOf(path), attributes);
  }

  public void file(String path, Attributes attributes, Content content) throws IOException {
    replace(
        path,
        (parent, name) -> {
          try (OpenFile file = parent.createFile(name)) {
            content.writeTo(file);
          }
          apply(parent, name, attributes);
        });
  }

  public void fifo(String path, Attributes attributes) throws IOException {
    replace(
        path,
        (parent, name) -> {
          Libc.call("mkfifoat", parent.descriptor(), Raw.bytes(name), 0600);
          apply(parent, name, attributes);
        });
  }

  public void symbolicLink(String path, Attributes attributes, String target) throws IOException {
    replace(
        path,
        (parent, name) -> {
          Libc.call("symlinkat", Raw.bytes(target), parent.descriptor(), Raw.bytes(name));
          setOwner(parent, name, attributes);
          setTime(parent, name, attributes.modified());
        });
  }

  public void hardLink(String path, String existing) throws IOException {
    try (OpenFolder from = root.resolve(folderOf(existing))) {
      byte[] source = Raw.bytes(nameOf(existing));
      replace(
          path,
          (parent, name) ->
              Libc.call(
                  "linkat", from.descriptor(), source, parent.descriptor(), Raw.bytes(name), 0));
    }
  }

  /** A link at the path's end is not followed. */
  public Status status(String path) throws IOException {
    try (OpenFolder parent = root.resolve(folderOf(path))) {
      return parent.status(nameOf(path));
    }
  }

  /** Removes what is at a path, if anything, except what is spared and the folders that hold it. */
  public void remove(String path, Spared spared) throws IOException {
    OpenFolder parent;
    try {
      parent = enterExisting(folderOf(path));
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENOENT, Errno.ENOTDIR);
      return;
    }
    remove(parent, path, spared, 0);
  }

  /** As {@link #remove}, for all that a folder holds. */
  public void empty(String path, Spared spared) throws IOException {
    OpenFolder folder = enter(path);
    folder.list((name, _) -> remove(folder, join(path, name), spared, 0));
  }

  /** Returns once all that was done would survive a power cut. */
  public void sync() throws IOException {
    leave();
    Libc.call("syncfs", root.descriptor());
  }

  @Override
  public void close() throws IOException {
    try (root) {
      leave();
    }
  }

  public static String join(String folder, String name) {
    return folder.isEmpty() ? name : folder + "/" + name;
  }

  public static String folderOf(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private void replace(String path, Creation creation) throws IOException {
    OpenFolder parent = enter(folderOf(path));
    try {
      creation.create(parent, nameOf(path));
    } catch (SystemCallException e) {
      FileErrors.expect(e, SystemCallException.EEXIST);
      remove(parent, path, _ -> false, 0);
      creation.create(parent, nameOf(path));
    }
  }

  private static void remove(OpenFolder parent, String path, Spared spared, int depth)
      throws IOException {
    String name = nameOf(path);
    Status status = parent.find(name);
    if (status == null) {
      return;
    }
    if (status.isFolder()) {
      // Only through links can a tree get deeper than a path can say.
      if (depth == MAX_DEPTH) {
        throw new SystemCallException("unlinkat", FileErrors.ENAMETOOLONG);
      }
      try (OpenFolder folder = parent.folder(name)) {
        folder.list((child, _) -> remove(folder, join(path, child), spared, depth + 1));
      }
      setTime(parent, name, status.modified());
    }
    if (!spared.includes(path)) {
      try {
        int flags = status.isFolder() ? AT_REMOVEDIR : 0;
        Libc.call("unlinkat", parent.descriptor(), Raw.bytes(name), flags);
      } catch (SystemCallException e) {
        FileErrors.expect(e, FileErrors.ENOTEMPTY);
      }
    }
  }

  private OpenFolder enter(String path) throws IOException {
    try {
      return enterExisting(path);
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENOENT);
      folder(path, implied.next());
      return enterExisting(path);
    }
  }

  private OpenFolder enterExisting(String path) throws IOException {
    if (place == null || !place.path().equals(path)) {
      leave();
      OpenFolder folder = root.resolve(path);
      place = new Place(path, folder, folder.status(".").modified());
    }
    return place.folder();
  }

  private void leave() throws IOException {
    Place left = place;
    place = null;
    if (left != null) {
      try (OpenFolder folder = left.folder()) {
        setTime(folder, ".", left.modified());
      }
    }
  }

  /** Only for what is known to be no link, since fchmodat follows links. */
  private static void apply(OpenFolder parent, String name, Attributes attributes)
      throws IOException {
    // The owner comes first, because changing it clears setuid, setgid and capabilities.
    setOwner(parent, name, attributes);
    parent.xattrs(name).replace(attributes.xattrs());
    Libc.call("fchmodat", parent.descriptor(), Raw.bytes(name), attributes.mode(), 0);
    setTime(parent, name, attributes.modified());
  }

  private static void setOwner(OpenFolder parent, String name, Attributes owner)
      throws IOException {
    Descriptor folder = parent.descriptor();
    Libc.call("fchownat", folder, Raw.bytes(name), owner.uid(), owner.gid(), AT_SYMLINK_NOFOLLOW);
  }

  private static void setTime(OpenFolder parent, String name, Instant time) throws IOException {
    long[] times = {time.getEpochSecond(), time.getNano(), time.getEpochSecond(), time.getNano()};
    Libc.call("utimensat", parent.descriptor(), Raw.bytes(name), times, AT_SYMLINK_NOFOLLOW);
  }
}
