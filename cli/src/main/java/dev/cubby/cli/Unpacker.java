package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cubby.cli.local.Modes;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Unpacks a hostile tar into a new folder. It makes links but never follows one, replaces nothing,
 * and makes no device.
 */
final class Unpacker {
  private static final int MAX_DEPTH = 256;

  /** Without these on a folder, it could be neither filled nor removed. */
  private static final int OWNER_ALL = 0700;

  private final Path root;

  private Unpacker(Path root) {
    this.root = root;
  }

  /** Returns the bytes of content. */
  static long unpack(InputStream archive, Path newFolder, int mode) throws IOException {
    Unpacker unpacker =
        new Unpacker(Files.createDirectory(newFolder, Modes.atCreation(mode | OWNER_ALL)));
    TarArchiveInputStream tar = new TarArchiveInputStream(archive, UTF_8.name());
    long size = 0;
    for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
      size += unpacker.add(entry, tar);
    }
    // A tar cut between two entries looks whole; only the connection's own end tells.
    archive.transferTo(OutputStream.nullOutputStream());
    return size;
  }

  static long createFile(Path path, int mode, InputStream content) throws IOException {
    try (OutputStream file =
        Channels.newOutputStream(
            Files.newByteChannel(path, Set.of(CREATE_NEW, WRITE), Modes.atCreation(mode)))) {
      return content.transferTo(file);
    }
  }

  private long add(TarArchiveEntry entry, InputStream content) throws IOException {
    Path path = resolve(entry.getName());
    if (entry.isDirectory() && Files.isDirectory(path, NOFOLLOW_LINKS)) {
      return 0;
    }
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      throw refused(entry.getName(), "occurs twice");
    }
    if (entry.isDirectory()) {
      Files.createDirectory(path, Modes.atCreation(entry.getMode() | OWNER_ALL));
    } else if (entry.isSymbolicLink()) {
      Files.createSymbolicLink(path, parse(entry.getLinkName()));
    } else if (entry.isLink()) {
      Path original = resolve(entry.getLinkName());
      if (!Files.isRegularFile(original, NOFOLLOW_LINKS)) {
        throw refused(
            entry.getName(), "is a hard link to something other than a file of the archive");
      }
      Files.createLink(path, original);
    } else if (entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()) {
      Output.remark("Skipped " + entry.getName() + ", which is a device or pipe.");
    } else {
      long size = createFile(path, entry.getMode(), content);
      Files.setLastModifiedTime(path, entry.getLastModifiedTime());
      return size;
    }
    return 0;
  }

  /** The place for a name, with only real folders between it and the root. */
  private Path resolve(String name) throws IOException {
    Path relative = parse(name);
    if (relative.getNameCount() > MAX_DEPTH) {
      throw refused(name, "is more than " + MAX_DEPTH + " folders deep");
    }
    Path path = root;
    for (Path part : relative) {
      if (relative.getRoot() != null || part.toString().equals("..")) {
        throw refused(name, "leads out of the folder");
      }
      if (!path.equals(root) && !Files.exists(path, NOFOLLOW_LINKS)) {
        Files.createDirectory(path);
      } else if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
        throw refused(name, "leads through a link or a file");
      }
      path = part.toString().equals(".") ? path : path.resolve(part);
    }
    return path;
  }

  private static Path parse(String name) {
    try {
      return Path.of(name);
    } catch (InvalidPathException e) {
      throw refused(name, "is not a name that this computer allows");
    }
  }

  private static CubbyException refused(String name, String why) {
    return CubbyException.invalid(
        "Nothing was copied: the sandbox sent the entry " + name + ", which " + why + ".",
        "Remove or rename it in the sandbox, or copy a folder without it.");
  }
}
