package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.Replica;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Copies files that have several names, so that the copies are hard links of one another too. It
 * remembers them as links in a scratch folder, which takes no memory however many there are.
 */
final class Twins implements Closeable {
  private final Path scratch;
  private final Inode known;
  private final Replica replica;

  Twins(Volume draft, Replica replica) throws IOException {
    this.scratch = Files.createDirectory(draft.folder().resolve("twins"));
    this.known = Inode.open(scratch);
    this.replica = replica;
  }

  /** Copies the first file with this key, and links to that copy for each later one. */
  void copy(Inode source, String key) throws IOException {
    try (Inode first = known.child(key).orElse(null)) {
      if (first == null) {
        try (Inode copy = replica.copy(source)) {
          copy.link(known, key);
        }
      } else if (!replica.link(first, source.name())) {
        // The source has as many names as a file can, so the scratch one must make way for the
        // last.
        Files.delete(scratch.resolve(key));
        if (!replica.link(first, source.name())) {
          throw new IOException("A file has too many hard links");
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    known.close();
    try {
      Files.delete(scratch);
    } catch (DirectoryNotEmptyException e) {
      Folders.delete(scratch);
    }
  }
}
