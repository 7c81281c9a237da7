package dev.cubby.worker.layer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerStream;
import dev.cubby.core.tar.TarReader;
import dev.cubby.worker.linux.ConfinedTree;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies and writes OCI layers. A layer has ids as a sandbox sees them, and a root has them as the
 * host does. Nothing else may change a root meanwhile. No stream is closed. Safe for many threads.
 */
public final class Layers {
  private final IdShift ids;

  public Layers(int firstHostId) {
    this.ids = new IdShift(firstHostId);
  }

  /**
   * Applies a layer (plain, gzip or zstd) to a root that is missing, empty, or filled by the layers
   * below. Reads the stream to its end, and returns once the result would survive a power cut.
   *
   * <p>Links are followed as if the root were {@code /}. Devices are left out, as are all extended
   * attributes but {@code user.*}, ACLs and file capabilities. An owner that a sandbox has no id
   * for becomes nobody, without setuid or setgid. After a failure the root is fit only to delete.
   *
   * @param allowance is charged the plain archive's length, at least a disk block for each file,
   *     link, folder and hole, and the size of each earlier file that gets a hard link
   * @throws LayerException if the layer is damaged, leaves its root, or is too large. Any other
   *     {@link IOException} is the stream's own or the machine's.
   */
  public void apply(InputStream layer, Path root, Allowance allowance) throws IOException {
    apply(layer, root, allowance, OutputStream.nullOutputStream());
  }

  /**
   * As {@link #apply(InputStream, Path, Allowance)}, and copies the plain archive to {@code tar}.
   */
  public void apply(InputStream layer, Path root, Allowance allowance, OutputStream tar)
      throws IOException {
    DeepStack.run(() -> unpack(layer, root, allowance, tar));
  }

  /**
   * Writes a whole root as a plain layer. The same files, with the same times, give the same bytes.
   *
   * @return a sentence for each kind of thing that a layer cannot hold, and so was left out
   * @throws LayerException if it is more than {@link #apply} would take
   */
  public List<String> pack(Path root, OutputStream tar) throws IOException {
    try (MergedFolder tree = MergedFolder.root(null, List.of(root))) {
      return pack(MergedFolder.EMPTY, tree, tar);
    }
  }

  /** As {@link #pack(Path, OutputStream)}, for the layer that turns one root into another. */
  public List<String> pack(MergedFolder before, MergedFolder after, OutputStream tar)
      throws IOException {
    return pack(before, after, null, tar);
  }

  /** Likewise, leaving out what is {@code untouched} as for a {@link Walk}. */
  public List<String> pack(
      MergedFolder before, MergedFolder after, @Nullable LongPredicate untouched, OutputStream tar)
      throws IOException {
    return DeepStack.run(() -> Packer.pack(before, after, untouched, tar, ids));
  }

  private Path unpack(InputStream layer, Path root, Allowance allowance, OutputStream tar)
      throws IOException {
    Files.createDirectories(root);
    try (HeapShare heap = new HeapShare();
        LayerStream source = new LayerStream(layer, allowance, tar);
        ConfinedTree tree = new ConfinedTree(root, () -> Unpacker.impliedFolder(ids, allowance))) {
      int owner = (int) Files.getAttribute(root, "unix:uid", NOFOLLOW_LINKS);
      if (!IdShift.inSandbox(owner - ids.firstHostId())) {
        tree.folder("", Unpacker.impliedFolder(ids, allowance));
      }
      if (!source.isEmpty()) {
        new Unpacker(new TarReader(source), tree, ids, allowance, heap).unpack();
      }
      source.drain();
      tree.sync();
    }
    return root;
  }
}
