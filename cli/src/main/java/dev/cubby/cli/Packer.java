package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.cli.local.Modes;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.temporal.ChronoUnit;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Turns a local folder's contents into a tar stream. Links stay links. */
final class Packer {
  private final Path root;
  private final TarArchiveOutputStream tar;

  private Packer(Path root, OutputStream target) {
    this.root = root;
    this.tar = new TarArchiveOutputStream(target, UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
  }

  static void pack(Path folder, OutputStream target) throws IOException {
    // The tar stream does not pass a flush on.
    OutputStream buffered = new BufferedOutputStream(target, 64 * 1024);
    Packer packer = new Packer(folder, buffered);
    packer.addContents(folder);
    packer.tar.finish();
    buffered.flush();
  }

  private void addContents(Path folder) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        add(entry);
      }
    }
  }

  private void add(Path path) throws IOException {
    BasicFileAttributes attributes =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (attributes.isOther()) {
      Output.remark("Skipped " + path + ", which is a device, pipe or socket.");
      return;
    }
    tar.putArchiveEntry(entry(path, attributes));
    if (attributes.isRegularFile()) {
      Files.copy(path, tar);
    }
    tar.closeArchiveEntry();
    if (attributes.isDirectory()) {
      addContents(path);
    }
  }

  private TarArchiveEntry entry(Path path, BasicFileAttributes attributes) throws IOException {
    String name = root.relativize(path).toString().replace(File.separatorChar, '/');
    TarArchiveEntry entry;
    if (attributes.isSymbolicLink()) {
      entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
      entry.setLinkName(Files.readSymbolicLink(path).toString());
    } else {
      entry = new TarArchiveEntry(attributes.isDirectory() ? name + "/" : name);
      entry.setMode(Modes.of(path));
      entry.setSize(attributes.isDirectory() ? 0 : attributes.size());
    }
    // Whole seconds fit the plain header; anything finer would add two blocks to each entry.
    entry.setModTime(
        FileTime.from(attributes.lastModifiedTime().toInstant().truncatedTo(ChronoUnit.SECONDS)));
    return entry;
  }
}
