package dev.cubby.kubernetes.disk;

import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.guest.RootWalk;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.Omissions;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarWriter;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.FileTree;
import dev.cubby.kubernetes.layer.Node;
import dev.cubby.kubernetes.layer.RawPaths;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the layer that turns an image into what a guest's walk finds. The guest tells what the
 * kernel has stamped since it started. The image's own list shows what is gone, and what looks old
 * only because its folder was renamed.
 */
final class Capture {
  private static final int ENTRY_BYTES = 1024;

  /** Of what is remembered for later, by the paths' lengths. */
  private static final int MAX_REMEMBERED = 16 << 20;

  private static final Duration HEAD_START = Duration.ofMinutes(2);
  private static final int LEAST_BYTES_A_SECOND = 512 << 10;

  /** What a request of its own counts as. */
  private static final int FETCH_BYTES = 8 << 10;

  private static final int PATH_OVERHEAD = 100;

  private final PodGuest guest;
  private final FileTree image;
  private final TarWriter tar;
  private final Allowance allowance;
  private final Omissions omissions = new Omissions();

  /** The folders above the present path that the layer does not have yet, outermost first. */
  private final Deque<TarEntry> unwritten = new ArrayDeque<>();

  private final Map<Long, String> firstNames = new HashMap<>();
  private final List<String> moved = new ArrayList<>();
  private long linkBytes;
  private long movedBytes;
  private long passedBytes;
  private final long began = System.nanoTime();

  /** The image's first path that the walk has not passed. */
  private @Nullable String expected = "";

  Capture(PodGuest guest, FileTree image, OutputStream layer, long maxBytes) {
    this.guest = guest;
    this.image = image;
    this.tar = new TarWriter(layer);
    this.allowance = new Allowance(maxBytes, () -> {});
  }

  /** Returns a sentence for each kind of thing that was left out. */
  List<String> run() throws IOException {
    try (RootWalk walk = guest.walk(Roots.MOUNTED)) {
      String last = null;
      int room = image.nodes().size() + TarEntry.MAX_COUNT;
      for (RootWalk.Item item; (item = walk.next()) != null; ) {
        String path = item.entry().path();
        if (--room < 0) {
          throw LayerException.tooLarge("it has more than %d files".formatted(TarEntry.MAX_COUNT));
        }
        if (last == null ? !path.isEmpty() : RawPaths.ORDER.compare(last, path) >= 0) {
          throw LayerException.invalid("its guest gave its files out of order");
        }
        last = path;
        visit(walk, item);
        keepPace(ENTRY_BYTES);
        walk.copy((_, length) -> {
          keepPace(length);
          allowance.chargeBytes(length);
        });
      }
    }
    deleteUpTo(null);
    for (String path : moved) {
      keepPace(FETCH_BYTES);
      try (RootWalk walk = guest.fetch(path)) {
        RootWalk.Item item = walk.next();
        if (item != null && item.whole() && canHold(item)) {
          write(walk, item, Edits.tidy(item.entry(), path));
        }
      }
    }
    tar.finish();
    return omissions.sentences();
  }

  private void visit(RootWalk walk, RootWalk.Item item) throws IOException {
    String path = item.entry().path();
    if (!canHold(item)) {
      return; // If the image has it, it counts as deleted.
    }
    if (!RawPaths.normalize(path).equals(path)) {
      throw LayerException.invalid("its guest gave a path that cannot be");
    }
    deleteUpTo(path);
    TarEntry entry = Edits.tidy(item.entry(), path);
    boolean folder = entry.type() == TarEntry.FOLDER;
    Node old = image.nodes().get(path);
    if (old != null) {
      expected = folder ? image.nodes().higherKey(path) : image.beyond(path);
    }
    boolean resembles = old != null && old.resembles(entry);
    if (folder && resembles) {
      leaveFoldersFor(path);
      unwritten.add(entry);
    } else if (item.whole()) {
      writeFoldersAbove(path);
      write(walk, item, entry);
    } else if (!resembles) {
      writeFoldersAbove(path);
      movedBytes += PATH_OVERHEAD + path.length();
      if (movedBytes > MAX_REMEMBERED) {
        throw LayerException.tooLarge("too many of its image's files have been moved");
      }
      moved.add(path);
    }
  }

  private boolean canHold(RootWalk.Item item) {
    String path = item.entry().path();
    if (("/" + path).contains("/" + TarEntry.WHITEOUT)) {
      omissions.add(Omissions.Kind.WHITEOUT_NAME, path);
    } else if (item.entry().type() == RootWalk.TOO_LONG) {
      omissions.add(Omissions.Kind.LONG_PATH, path);
    } else if (item.entry().type() == TarEntry.CHARACTER_DEVICE) {
      omissions.add(Omissions.Kind.SPECIAL, path);
    } else {
      return true;
    }
    return false;
  }

  private void write(RootWalk walk, RootWalk.Item item, TarEntry entry) throws IOException {
    if (item.lostXattrs()
        || item.entry().xattrs().keySet().stream()
            .anyMatch(key -> key.startsWith("user.overlay."))) {
      omissions.add(Omissions.Kind.XATTRS, entry.path());
    }
    String earlier = item.inode() == 0 ? null : firstNames.get(item.inode());
    if (earlier != null) {
      begin(entry.linkedTo(earlier));
      return;
    }
    if (item.inode() != 0 && linkBytes < MAX_REMEMBERED) {
      linkBytes += PATH_OVERHEAD + entry.path().length();
      firstNames.put(item.inode(), entry.path());
    } else if (item.inode() != 0) {
      omissions.add(Omissions.Kind.HARD_LINK, entry.path());
    }
    begin(entry);
    walk.copy((bytes, length) -> {
      keepPace(length);
      tar.write(bytes, length);
    });
  }

  /** Writes a whiteout for each of the image's paths that the walk has skipped. */
  private void deleteUpTo(@Nullable String path) throws IOException {
    while (expected != null && (path == null || RawPaths.ORDER.compare(expected, path) < 0)) {
      String gone = expected;
      expected = image.beyond(gone);
      if (!Roots.isMounted(gone) && !gone.isEmpty()) {
        writeFoldersAbove(gone);
        String name = TarEntry.WHITEOUT + RawPaths.nameOf(gone);
        begin(TarEntry.bare(TarEntry.FILE, RawPaths.join(RawPaths.folderOf(gone), name)));
      }
    }
  }

  private void leaveFoldersFor(String path) {
    while (!unwritten.isEmpty() && !RawPaths.isWithin(path, unwritten.getLast().path())) {
      unwritten.removeLast();
    }
  }

  private void writeFoldersAbove(String path) throws IOException {
    leaveFoldersFor(path);
    while (!unwritten.isEmpty()) {
      begin(unwritten.removeFirst());
    }
  }

  private void begin(TarEntry entry) throws IOException {
    allowance.chargeEntry();
    allowance.chargeBytes(
        ENTRY_BYTES
            + entry.storedBytes()
            + entry.path().length()
            + entry.xattrs().values().stream().mapToInt(String::length).sum());
    tar.begin(
        entry.type() == TarEntry.FOLDER
            ? entry.at(entry.path().isEmpty() ? "./" : entry.path() + "/")
            : entry);
  }

  /** A guest that dawdles would keep its turn from other sandboxes. */
  private void keepPace(long bytes) {
    passedBytes += bytes;
    if (Duration.ofNanos(System.nanoTime() - began)
            .compareTo(HEAD_START.plusSeconds(passedBytes / LEAST_BYTES_A_SECOND))
        > 0) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The sandbox gave its files too slowly.",
          "Stop what keeps it busy, and try again.");
    }
  }
}
