package dev.cubby.worker.layer;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.worker.linux.OpenFolder;
import dev.cubby.worker.linux.OverlayAttributes;
import dev.cubby.worker.linux.Status;
import dev.cubby.worker.linux.Xattrs;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A folder as an overlay would show it, read from the layers themselves. That needs no mount, and
 * tells where each entry comes from, so that what two disks take from their image is never read.
 * Only the upper layer has whiteouts, opaque folders and redirects; see the kernel's
 * Documentation/filesystems/overlayfs.rst.
 */
public final class MergedFolder implements Closeable {
  /** A folder with nothing in it. */
  public static final MergedFolder EMPTY = new MergedFolder(List.of(), null, List.of(), "");

  private final List<OpenFolder> lowerRoots;
  private final @Nullable OpenFolder upper;
  private final List<OpenFolder> lower;

  /** Where in the lower layers this folder's part of them lies, if it has one. */
  private final String lowerPath;

  private MergedFolder(
      List<OpenFolder> lowerRoots,
      @Nullable OpenFolder upper,
      List<OpenFolder> lower,
      String lowerPath) {
    this.lowerRoots = lowerRoots;
    this.upper = upper;
    this.lower = lower;
    this.lowerPath = lowerPath;
  }

  /**
   * Opens a root. Close it after the folders entered from it.
   *
   * @param upper null for an empty disk
   * @param lower topmost first
   */
  public static MergedFolder root(@Nullable Path upper, List<Path> lower) throws IOException {
    List<OpenFolder> roots = new ArrayList<>();
    try {
      for (Path layer : lower) {
        roots.add(OpenFolder.open(layer));
      }
      return new MergedFolder(roots, upper == null ? null : OpenFolder.open(upper), roots, "");
    } catch (IOException e) {
      closeAll(roots);
      throw e;
    }
  }

  /** Only the part of a folder that the disk holds. */
  public static MergedFolder upperOf(Node folder) throws IOException {
    return folder.inUpper()
        ? new MergedFolder(List.of(), folder.holder().folder(folder.name()), List.of(), "")
        : EMPTY;
  }

  public Node self() throws IOException {
    OpenFolder top = upper == null ? lower.getFirst() : upper;
    return new Node(top, ".", top.status("."), upper != null);
  }

  public @Nullable Node find(String name) throws IOException {
    Status status = upper == null ? null : upper.find(name);
    if (upper != null && status != null) {
      // A sandbox can make no device, so each one here is a whiteout.
      return status.type() == Status.Type.DEVICE ? null : new Node(upper, name, status, true);
    }
    for (OpenFolder layer : lower) {
      status = layer.find(name);
      if (status != null) {
        return new Node(layer, name, status, false);
      }
    }
    return null;
  }

  /** Opens a folder that {@link #find} gave. */
  public MergedFolder enter(Node folder) throws IOException {
    String source = folder.name();
    if (folder.inUpper()) {
      Xattrs xattrs = folder.xattrs();
      if (lowerRoots.isEmpty() || "y".equals(xattrs.get(OverlayAttributes.OPAQUE))) {
        source = "";
      } else {
        source = requireNonNullElse(xattrs.get(OverlayAttributes.REDIRECT), source);
      }
    }
    boolean absolute = source.startsWith("/");
    List<OpenFolder> below =
        absolute ? descend(lowerRoots, source.substring(1)) : descend(lower, source);
    try {
      return new MergedFolder(
          lowerRoots,
          folder.inUpper() ? folder.holder().folder(folder.name()) : null,
          below,
          absolute ? source : lowerPath + "/" + source);
    } catch (IOException e) {
      closeAll(below);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    try (upper) {
      closeAll(lower);
    }
  }

  @Nullable OpenFolder upper() {
    return upper;
  }

  List<OpenFolder> lower() {
    return lower;
  }

  /** For folders over one image: whether the same part of it shows through both. */
  boolean hasLowerOf(MergedFolder other) {
    return lower.isEmpty()
        ? other.lower.isEmpty()
        : !other.lower.isEmpty() && lowerPath.equals(other.lowerPath);
  }

  /** The folders that merge at a path: those down to the first layer that has something else. */
  private static List<OpenFolder> descend(List<OpenFolder> layers, String path) throws IOException {
    String[] parts = path.split("/", 2);
    List<OpenFolder> found = new ArrayList<>();
    boolean returned = false;
    try {
      for (OpenFolder layer : path.isEmpty() ? List.<OpenFolder>of() : layers) {
        Status status = layer.find(parts[0]);
        if (status != null) {
          if (!status.isFolder()) {
            break;
          }
          found.add(layer.folder(parts[0]));
        }
      }
      returned = parts.length == 1;
      return returned ? found : descend(found, parts[1]);
    } finally {
      if (!returned) {
        closeAll(found);
      }
    }
  }

  private static void closeAll(List<OpenFolder> folders) throws IOException {
    for (OpenFolder folder : folders) {
      folder.close();
    }
  }
}
