package dev.cubby.worker.layer;

import static dev.cubby.core.tar.LayerException.quote;
import static dev.cubby.core.tar.TarEntry.WHITEOUT;

import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarEntry.Run;
import dev.cubby.core.tar.TarReader;
import dev.cubby.worker.linux.ConfinedTree;
import dev.cubby.worker.linux.ConfinedTree.Attributes;
import dev.cubby.worker.linux.FileErrors;
import dev.cubby.worker.linux.OpenFile;
import dev.cubby.worker.linux.Status;
import dev.cubby.worker.linux.Xattrs;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Applies the entries of one layer to a tree, by the rules of the OCI image specification. */
final class Unpacker {
  private static final String OPAQUE = WHITEOUT + WHITEOUT + ".opq";
  private static final int MAX_PATH_BYTES = 4095;
  private static final int DISK_BLOCK_BYTES = 4096;
  private static final int SETUID = 04000;
  private static final int SETGID = 02000;

  private final TarReader tar;
  private final ConfinedTree tree;
  private final IdShift ids;
  private final Allowance allowance;
  private final byte[] chunk = new byte[Chunks.BYTES];

  /** Whiteouts act on the layers below only, wherever they stand in their own. */
  private final Fingerprints own;

  /**
   * The files over a block that have been charged. By inode, as a path can come to lead elsewhere.
   */
  private final Fingerprints charged;

  Unpacker(TarReader tar, ConfinedTree tree, IdShift ids, Allowance allowance, HeapShare heap) {

    this.tar = tar;
    this.tree = tree;
    this.ids = ids;
    this.allowance = allowance;
    this.own = new Fingerprints(heap);
    this.charged = new Fingerprints(heap);
  }

  /** The attributes of a folder that has no entry of its own. */
  static Attributes impliedFolder(IdShift ids, Allowance allowance) throws IOException {
    allowance.chargeEntry();
    allowance.chargeBytes(DISK_BLOCK_BYTES);
    return new Attributes(ids.toHost(0), ids.toHost(0), 0755, Instant.EPOCH, Map.of());
  }

  void unpack() throws IOException {
    for (TarEntry entry; (entry = tar.next()) != null; ) {
      allowance.chargeEntry();
      try {
        apply(entry);
      } catch (IOException e) {
        Optional<String> reason = FileErrors.whyImpossible(e);
        throw reason.isPresent()
            ? refused(entry, "cannot be made (%s)".formatted(reason.get()))
            : e;
      }
    }
  }

  private void apply(TarEntry entry) throws IOException {
    String path = relative(entry, entry.path());
    String folder = ConfinedTree.folderOf(path);
    String name = ConfinedTree.nameOf(path);
    if (("/" + folder).contains("/" + WHITEOUT)) {
      return; // AUFS left its own bookkeeping in old layers.
    }
    if (name.equals(OPAQUE)) {
      tree.empty(folder, this::isOwn);
    } else if (name.startsWith(WHITEOUT)) {
      String hidden = name.substring(WHITEOUT.length());
      if (List.of("", ".", "..").contains(hidden)) {
        throw refused(entry, "is a whiteout that names no file");
      }
      tree.remove(ConfinedTree.join(folder, hidden), this::isOwn);
    } else {
      create(entry, path);
      own.add(path);
    }
  }

  private void create(TarEntry entry, String path) throws IOException {
    if (path.isEmpty() && entry.type() != TarEntry.FOLDER) {
      throw refused(entry, "would replace the root");
    }
    switch (entry.type()) {
      case TarEntry.FILE -> {
        allowance.chargeBytes(Math.max(entry.runs().size() - 1L, 0) * DISK_BLOCK_BYTES);
        allowance.chargeBytes(Math.max(DISK_BLOCK_BYTES - entry.storedBytes(), 0));
        allowance.requireBytes(entry.storedBytes());
        tree.file(path, attributes(entry), file -> write(entry, file));
      }
      case TarEntry.FOLDER -> {
        allowance.chargeBytes(DISK_BLOCK_BYTES);
        tree.folder(path, attributes(entry));
      }
      case TarEntry.SYMBOLIC_LINK -> {
        allowance.chargeBytes(DISK_BLOCK_BYTES);
        tree.symbolicLink(path, attributes(entry), checked(entry, entry.target()));
      }
      case TarEntry.HARD_LINK -> link(path, relative(entry, entry.target()));
      case TarEntry.FIFO -> {
        allowance.chargeBytes(DISK_BLOCK_BYTES);
        tree.fifo(path, attributes(entry));
      }
      case TarEntry.CHARACTER_DEVICE, TarEntry.BLOCK_DEVICE -> tree.remove(path, _ -> false);
      default -> throw refused(entry, "is of an unknown type");
    }
  }

  /** In an overlay, a link to a file of the image copies that file up. */
  private void link(String path, String existing) throws IOException {
    allowance.chargeBytes(DISK_BLOCK_BYTES);
    if (existing.equals(path)) {
      return;
    }
    Status file = tree.status(existing);
    boolean copied = file.size() > DISK_BLOCK_BYTES && !charged.contains(HardLinks.key(file));
    if (copied) {
      allowance.chargeBytes(file.size());
    }
    tree.hardLink(path, existing);
    if (copied) {
      charged.add(HardLinks.key(tree.status(path)));
      allowance.requireRoom();
    }
  }

  private void write(TarEntry entry, OpenFile file) throws IOException {
    long written = 0;
    for (Run run : entry.runs()) {
      for (long at = run.offset(); at < run.end(); ) {
        int length = Chunks.length(at, run.end());
        tar.read(chunk, length);
        if (!Chunks.isZero(chunk, length)) {
          file.write(at, chunk, length);
          written = at + length;
        }
        at += length;
      }
    }
    if (written < entry.size()) {
      file.setSize(entry.size());
    }
    if (entry.size() > DISK_BLOCK_BYTES) {
      charged.add(HardLinks.key(file.status()));
    }
  }

  private Attributes attributes(TarEntry entry) throws LayerException {
    Map<String, String> xattrs = new TreeMap<>();
    for (Map.Entry<String, String> xattr : entry.xattrs().entrySet()) {
      if (TarEntry.isPortable(xattr.getKey()) && canHave(entry.type(), xattr.getKey())) {
        xattrs.put(xattr.getKey(), ids.toHost(xattr.getKey(), xattr.getValue()));
      }
    }
    int lost =
        (IdShift.inSandbox(entry.uid()) ? 0 : SETUID)
            | (IdShift.inSandbox(entry.gid()) ? 0 : SETGID);
    return new Attributes(
        ids.toHost(entry.uid()),
        ids.toHost(entry.gid()),
        entry.mode() & ~lost,
        entry.modified(),
        xattrs);
  }

  private static boolean canHave(char type, String key) {
    return switch (type) {
      case TarEntry.FOLDER -> true;
      case TarEntry.FILE -> !key.equals(Xattrs.DEFAULT_ACL);
      default -> key.equals(Xattrs.ACCESS_ACL);
    };
  }

  /** What is spared can be met again and again, so that counts against the layer. */
  private boolean isOwn(String path) throws LayerException {
    boolean spared = own.contains(path);
    if (spared) {
      allowance.chargeEntry();
    }
    return spared;
  }

  private static String relative(TarEntry entry, String path) throws LayerException {
    List<String> parts =
        Stream.of(checked(entry, path).split("/", -1))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .toList();
    if (parts.contains("..")) {
      throw refused(entry, "could leave the root through \"..\"");
    }
    return String.join("/", parts);
  }

  private static String checked(TarEntry entry, String path) throws LayerException {
    if (path.length() > MAX_PATH_BYTES || path.indexOf('\0') >= 0) {
      throw refused(entry, "has a path that Linux does not accept");
    }
    return path;
  }

  private static LayerException refused(TarEntry entry, String why) {
    return LayerException.invalid("its entry %s %s".formatted(quote(entry.path()), why));
  }
}
