package dev.cubby.worker.layer;

import static dev.cubby.core.tar.LayerException.quote;
import static dev.cubby.core.tar.TarEntry.WHITEOUT;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.Omissions;
import dev.cubby.core.tar.Omissions.Kind;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarEntry.Run;
import dev.cubby.core.tar.TarWriter;
import dev.cubby.worker.linux.ConfinedTree;
import dev.cubby.worker.linux.OpenFile;
import dev.cubby.worker.linux.Status;
import dev.cubby.worker.linux.Xattrs;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes the layer that turns one tree into another. Each deletion gets a whiteout of its own, as
 * the OCI specification prefers, and a renamed folder is written out in full.
 */
final class Packer implements Walk.Visitor {
  private static final long LEAST_SAVING_BYTES = 16 << 10;
  private static final long LARGE_SAVING_BYTES = 16 << 20;
  private static final int MAX_XATTR_BYTES = 256 << 10;

  private final TarWriter tar;
  private final IdShift ids;
  private final Omissions omissions = new Omissions();
  private final byte[] chunk = new byte[Chunks.BYTES];
  private final HardLinks links;

  private Packer(
      MergedFolder before,
      MergedFolder after,
      LongPredicate untouched,
      OutputStream layer,
      IdShift ids,
      HeapShare heap)
      throws IOException {
    this.links = new HardLinks(before, after, untouched, omissions, heap);
    this.tar = new TarWriter(layer);
    this.ids = ids;
  }

  /** {@code untouched} is as for a {@link Walk}, or null if nothing is known. */
  static List<String> pack(
      MergedFolder before,
      MergedFolder after,
      @Nullable LongPredicate untouched,
      OutputStream layer,
      IdShift ids)
      throws IOException {
    try (HeapShare heap = new HeapShare()) {
      LongPredicate known = requireNonNullElse(untouched, _ -> false);
      Packer packer = new Packer(before, after, known, layer, ids, heap);
      if (untouched == null || !packer.links.arePartial()) {
        packer.begin(TarEntry.FOLDER, "./", after.self(), List.of());
        new Walk(known, packer).through(before, after);
        packer.tar.finish();
        return packer.omissions.sentences();
      }
    }
    return pack(before, after, null, layer, ids);
  }

  @Override
  public boolean visit(String path, @Nullable Node before, @Nullable Node after)
      throws IOException {
    String name = ConfinedTree.nameOf(path);
    if (name.startsWith(WHITEOUT)) {
      omissions.add(Kind.WHITEOUT_NAME, path);
      return false;
    }
    if ((after == null || !write(path, after)) && before != null) {
      String whiteout = ConfinedTree.join(ConfinedTree.folderOf(path), WHITEOUT + name);
      tar.begin(TarEntry.bare(TarEntry.FILE, whiteout));
    }
    return true;
  }

  @Override
  public void tooLong(String path) {
    omissions.add(Kind.LONG_PATH, path);
  }

  /** Returns whether a layer can hold it. */
  private boolean write(String path, Node node) throws IOException {
    switch (node.status().type()) {
      case SOCKET, DEVICE -> {
        omissions.add(Kind.SPECIAL, path);
        return false;
      }
      case FOLDER -> begin(TarEntry.FOLDER, path + "/", node, List.of());
      case FILE, SYMBOLIC_LINK, FIFO -> {
        String earlier = links.earlierName(path, node.status());
        if (earlier != null) {
          tar.begin(entry(TarEntry.HARD_LINK, path, earlier, node, List.of()));
        } else if (node.status().type() == Status.Type.FILE) {
          writeFile(path, node);
        } else {
          boolean fifo = node.status().type() == Status.Type.FIFO;
          begin(fifo ? TarEntry.FIFO : TarEntry.SYMBOLIC_LINK, path, node, List.of());
        }
      }
    }
    return true;
  }

  private void writeFile(String path, Node node) throws IOException {
    try (OpenFile file = node.open()) {
      List<Run> runs = runs(path, file, node.status().size());
      begin(TarEntry.FILE, path, node, runs);
      for (Run run : runs) {
        for (long at = run.offset(); at < run.end(); ) {
          int length = Chunks.length(at, run.end());
          file.read(at, chunk, length);
          tar.write(chunk, length);
          at += length;
        }
      }
    }
  }

  /** Goes by content, since file systems differ in where they keep holes. */
  private List<Run> runs(String path, OpenFile file, long size) throws IOException {
    List<Run> runs = new ArrayList<>();
    long saving = size;
    for (long at = 0; isWorthHoles(saving, size) && (at = file.nextData(at)) < size; ) {
      at -= at % Chunks.BYTES;
      int length = Chunks.length(at, size);
      file.read(at, chunk, length);
      if (!Chunks.isZero(chunk, length)) {
        long start =
            !runs.isEmpty() && runs.getLast().end() == at ? runs.removeLast().offset() : at;
        runs.add(new Run(start, at + length - start));
        saving -= length;
      }
      if (runs.size() > TarEntry.MAX_RUNS) {
        throw LayerException.tooLarge(
            "its sparse file %s has more than %d parts".formatted(quote(path), TarEntry.MAX_RUNS));
      }
      at += length;
    }
    return isWorthHoles(saving, size) ? runs : List.of(new Run(0, size));
  }

  /** Not every tool reads sparse entries, so they are kept for where they save much. */
  private static boolean isWorthHoles(long saving, long size) {
    return saving >= Math.clamp(size / 2, LEAST_SAVING_BYTES, LARGE_SAVING_BYTES);
  }

  private void begin(char type, String path, Node node, List<Run> runs) throws IOException {
    tar.begin(entry(type, path, node.target(), node, runs));
  }

  /** A hard link repeats its file's attributes, because some tools apply them again. */
  private TarEntry entry(char type, String path, String target, Node node, List<Run> runs)
      throws IOException {
    Status status = node.status();
    return new TarEntry(
        type,
        path,
        target,
        status.mode(),
        ids.toSandbox(status.uid()),
        ids.toSandbox(status.gid()),
        status.modified(),
        xattrs(path, node.xattrs()),
        type == TarEntry.FILE ? status.size() : 0,
        runs);
  }

  private Map<String, String> xattrs(String path, Xattrs all) throws IOException {
    Map<String, String> kept = new TreeMap<>();
    List<String> keys = all.keys();
    int room = MAX_XATTR_BYTES;
    for (String key : keys == null ? List.<String>of() : keys) {
      String value = TarEntry.isPortable(key) ? all.get(key) : null;
      if (value != null && value.length() < room) {
        room -= key.length() + value.length();
        kept.put(key, ids.toSandbox(key, value));
      }
    }
    if (keys == null || kept.size() < keys.size()) {
      omissions.add(Kind.XATTRS, path);
    }
    return kept;
  }
}
