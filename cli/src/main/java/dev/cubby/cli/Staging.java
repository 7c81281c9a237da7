package dev.cubby.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A private place, on the target's file system, in which a download is put together. It is removed
 * however the program ends.
 */
final class Staging implements AutoCloseable {
  private static final int REMOVAL_ATTEMPTS = 5;

  private record Move(Path from, Path to) {}

  private final Path target;
  private final Path folder;
  private final OnExit removal;

  Staging(Path target) throws IOException {
    this.target = target;
    Path parent =
        Files.isDirectory(target, NOFOLLOW_LINKS) ? target : requireNonNull(target.getParent());
    if (!Files.isDirectory(parent)) {
      throw new NoSuchFileException(parent.toString());
    }
    this.folder = Files.createTempDirectory(parent, ".cubby-");
    this.removal = new OnExit(this::remove);
  }

  /** Where to make the file or folder that will become the target. */
  Path path() {
    return folder.resolve("new");
  }

  /**
   * Renames a new target into place in one step. A folder that exists is merged, each file in one
   * step, after a check that nothing is in the way. No link in the target is followed.
   */
  synchronized void commit() throws IOException {
    List<Move> moves = new ArrayList<>();
    plan(path(), target, moves);
    for (Move move : moves) {
      Files.move(move.from(), move.to(), StandardCopyOption.ATOMIC_MOVE);
    }
  }

  @Override
  public void close() {
    removal.close();
  }

  private static void plan(Path from, Path to, List<Move> moves) throws IOException {
    if (Files.exists(to, NOFOLLOW_LINKS)) {
      BasicFileAttributes old = Files.readAttributes(to, BasicFileAttributes.class, NOFOLLOW_LINKS);
      boolean isFolder = Files.isDirectory(from, NOFOLLOW_LINKS);
      if (old.isOther() || old.isDirectory() != isFolder) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Nothing was copied: a %s cannot replace the %s %s."
                .formatted(isFolder ? "folder" : "file", kind(old), to),
            "Choose another target.");
      }
      if (isFolder) {
        for (Path child : children(from)) {
          plan(child, to.resolve(child.getFileName()), moves);
        }
        return;
      }
    }
    moves.add(new Move(from, to));
  }

  private static String kind(BasicFileAttributes attributes) {
    if (attributes.isOther()) {
      return "device or pipe";
    }
    if (attributes.isSymbolicLink()) {
      return "link";
    }
    return attributes.isDirectory() ? "folder" : "file";
  }

  private synchronized void remove() {
    // After Ctrl-C the download still adds entries, until the folder that it is in has gone.
    for (int attempt = 1; Files.exists(folder, NOFOLLOW_LINKS); attempt++) {
      try {
        if (attempt > 1 && Files.exists(path(), NOFOLLOW_LINKS)) {
          Files.move(path(), folder.resolve("abandoned-" + attempt));
        }
        delete(folder);
      } catch (IOException e) {
        if (attempt == REMOVAL_ATTEMPTS) {
          Output.remark("Cannot remove " + folder + ": " + LocalFailures.reason(e) + ".");
          return;
        }
      }
    }
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      for (Path child : children(path)) {
        delete(child);
      }
    }
    Files.deleteIfExists(path);
  }

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    }
  }
}
