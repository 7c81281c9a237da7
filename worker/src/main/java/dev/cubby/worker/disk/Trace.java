package dev.cubby.worker.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.Ids;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.LiveWalk;
import dev.cubby.worker.linux.OverlayAttributes;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * What the directory driver remembers of a disk at the time of a copy, so that it need not read the
 * files again. It rests on each file's inode number and change time, which a sandbox cannot forge.
 *
 * <p>It holds a {@link Fingerprint} of the whole disk, and an index: for each file of the disk, a
 * hard link to the snapshot's copy, named by {@link #key}.
 */
record Trace(Path folder) {
  /** Sums up a tree as it is walked. */
  static final class Fingerprint implements LiveWalk.Visitor {
    private final MessageDigest digest;

    Fingerprint() {
      try {
        digest = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public boolean visit(Inode inode) throws IOException {
      Status status = inode.status();
      add(inode.name());
      // A mount or a mere look can move the change time of folders and whiteouts.
      if (status.isFolder()) {
        add(List.of(status.mode(), status.uid(), status.gid(), status.modified()).toString());
        for (String name : inode.attributeNames()) {
          if (!OverlayAttributes.isBookkeeping(name)) {
            add(name);
            add(inode.attribute(name).orElse(""));
          }
        }
        add("");
      } else {
        add(status.isWhiteout() ? "whiteout" : key(status));
      }
      return true;
    }

    @Override
    public void leave(Status folder) {
      add("/");
    }

    /** Makes it unlike any other. */
    void spoil() {
      add(Ids.randomText(24));
    }

    String finish() {
      return HexFormat.of().formatHex(digest.digest());
    }

    private void add(String text) {
      digest.update((text.length() + ":" + text).getBytes(UTF_8));
    }
  }

  /** The trace that was left in a snapshot when it was taken. */
  static Trace in(Volume snapshot) {
    return new Trace(snapshot.folder().resolve("trace"));
  }

  /** The trace that was left in a disk when a snapshot was restored to it. */
  static Trace ofRestore(Volume disk, Volume snapshot) {
    return new Trace(disk.folder().resolve("from-" + snapshot.name()));
  }

  static Trace between(Volume disk, Volume snapshot) {
    Trace restored = ofRestore(disk, snapshot);
    return Files.exists(restored.folder) ? restored : in(snapshot);
  }

  static String key(Status file) {
    return file.number() + "-" + file.changed();
  }

  /** A file with several names is not, as each snapshot would add as many to its count of links. */
  static boolean canShare(Status file) {
    return file.type() == Status.Type.FILE && file.links() == 1;
  }

  Inode createIndex() throws IOException {
    return Inode.open(Files.createDirectories(index()));
  }

  boolean hasCopy(Status file) {
    return canShare(file) && Files.exists(index().resolve(key(file)));
  }

  /** The snapshot's copy of a file that has not changed since, for the caller to close. */
  Optional<Inode> copyOf(Status file) throws IOException {
    try {
      return hasCopy(file) ? Optional.of(Inode.open(index().resolve(key(file)))) : Optional.empty();
    } catch (IOException e) {
      if (hasCopy(file)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  void record(Fingerprint fingerprint) throws IOException {
    Files.createSymbolicLink(folder.resolve("fingerprint"), Path.of(fingerprint.finish()));
  }

  boolean matches(Fingerprint fingerprint) throws IOException {
    try {
      return Files.readSymbolicLink(folder.resolve("fingerprint"))
          .toString()
          .equals(fingerprint.finish());
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private Path index() {
    return folder.resolve("index");
  }
}
