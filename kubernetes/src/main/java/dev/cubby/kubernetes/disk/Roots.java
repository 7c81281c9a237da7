package dev.cubby.kubernetes.disk;

import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.guest.RootWriter;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.kubernetes.image.ImageShelf;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.FileTree;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.kubernetes.layer.RawPaths;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Moves files between the roots of pods and layers, through their guests. */
public final class Roots {
  /** What the node or Cubby mounts over an image, and so is part of no disk. */
  static final List<String> MOUNTED =
      List.of("dev", "proc", "sys", "run/cubby", "etc/hosts", "etc/hostname", "etc/resolv.conf");

  /** Each holds its image's list of files, and up to 16 MiB more. */
  private static final int CAPTURES_AT_ONCE = 8;

  private final Layers layers;
  private final ImageShelf images;
  private final Path shared;
  private final Semaphore rescues = new Semaphore(2 * CAPTURES_AT_ONCE, true);
  private final Semaphore captures = new Semaphore(CAPTURES_AT_ONCE, true);

  /** {@code shared} holds what every sandbox is shown at {@code /run/cubby/host}. */
  public Roots(Layers layers, ImageShelf images, Path shared) {
    this.layers = layers;
    this.images = images;
    this.shared = shared;
  }

  /**
   * Stores all that a pod has changed over its image. The caller must keep the layer.
   *
   * @param urgent whether the pod is about to go, and so must not wait behind the others
   */
  public Layer capture(PodGuest guest, ImageDigest image, long maxBytes, boolean urgent) {
    Semaphore turns = urgent ? rescues : captures;
    turns.acquireUninterruptibly();
    try {
      FileTree tree = images.tree(image);
      return layers.write(tar -> new Capture(guest, tree, tar, maxBytes).run());
    } catch (LayerException e) {
      throw new CubbyException(
          e.code(),
          "The sandbox's files could not be saved: %s.".formatted(e.getMessage()),
          "Delete what is not needed, and try again.",
          e);
    } catch (IOException e) {
      throw Layers.unreadable(e);
    } finally {
      turns.release();
    }
  }

  public static long measure(PodGuest guest) {
    return guest.measure(MOUNTED);
  }

  /** Gives a pod in which nothing has run the shared files and a disk's. Safe to repeat. */
  public void furnish(PodGuest guest, Saved disk) {
    try (RootWriter root = guest.write()) {
      share(root);
      if (disk.layer() != null && disk.bytes() > 0) {
        try (InputStream archive = layers.open(disk.layer())) {
          Edits.read(archive, onto(root));
        }
      }
      root.finish();
    } catch (IOException e) {
      throw Layers.unreadable(e);
    }
  }

  static boolean isMounted(String path) {
    return MOUNTED.stream().anyMatch(mount -> RawPaths.isWithin(path, mount));
  }

  private void share(RootWriter root) throws IOException {
    try (Stream<Path> files = Files.walk(shared)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        byte[] content = Files.readAllBytes(file);
        String path = Installation.SHARED_IN_SANDBOX.substring(1) + "/" + shared.relativize(file);
        root.put(TarEntry.file(path, 0644, content.length), new ByteArrayInputStream(content));
      }
    }
  }

  private static Edits onto(RootWriter root) {
    return new Edits() {
      @Override
      public void put(TarEntry entry, int ordinal, InputStream content) throws IOException {
        if (isMounted(entry.path())) {
          return;
        }
        if (entry.type() == TarEntry.FOLDER || !holdsAMount(entry.path())) {
          root.put(entry, content);
        }
      }

      @Override
      public void delete(String path) throws IOException {
        if (!isMounted(path) && !holdsAMount(path)) {
          root.delete(path);
        }
      }

      @Override
      public void empty(String folder) throws IOException {
        if (!isMounted(folder) && !holdsAMount(folder)) {
          root.empty(folder);
        }
      }
    };
  }

  /** Such a folder cannot be deleted in a pod. */
  private static boolean holdsAMount(String path) {
    return MOUNTED.stream().anyMatch(mount -> RawPaths.isWithin(mount, path));
  }
}
