package dev.cubby.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.cli.local.Modes;
import dev.cubby.sdk.FileEntry;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What is at a local path. A link is not followed.
 *
 * @param link where it leads, if it is one
 */
record LocalFile(
    Path path,
    FileEntry.Type type,
    int mode,
    long size,
    long modifiedNanos,
    @Nullable String link) {
  /** Empty if there is nothing. */
  static Optional<LocalFile> at(Path path) throws IOException {
    BasicFileAttributes found;
    try {
      found = Modes.attributes(path);
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
    FileEntry.Type type =
        found.isSymbolicLink()
            ? FileEntry.Type.SYMLINK
            : found.isDirectory()
                ? FileEntry.Type.DIRECTORY
                : found.isRegularFile() ? FileEntry.Type.FILE : FileEntry.Type.OTHER;
    return Optional.of(
        new LocalFile(
            path,
            type,
            Modes.of(found),
            found.isRegularFile() ? found.size() : 0,
            found.lastModifiedTime().to(TimeUnit.NANOSECONDS),
            found.isSymbolicLink()
                ? Files.readSymbolicLink(path).toString().replace(File.separatorChar, '/')
                : null));
  }

  static String nameOf(Path root, Path path) {
    return root.relativize(path).toString().replace(File.separatorChar, '/');
  }

  /** A file's SHA-256, or a link's target after an arrow. */
  String digest() throws IOException {
    if (link != null) {
      return digestOfLink(link);
    }
    try (InputStream content = Files.newInputStream(path, NOFOLLOW_LINKS)) {
      return DigestUtils.sha256Hex(content);
    }
  }

  static String digestOfLink(String target) {
    return "-> " + target;
  }
}
