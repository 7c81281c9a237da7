package dev.cubby.cli;

import dev.cubby.cli.CopyCommand.Copied;
import dev.cubby.cli.CopyPath.Kind;
import dev.cubby.cli.local.Modes;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.FileEntry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Copies from a sandbox to this computer. The target changes only once everything has arrived. */
record Download(FileClient files) {
  Copied copy(CopyPath source, CopyPath target, boolean oneOfSeveral) throws IOException {
    FileEntry entry = files.stat(source.path());
    Kind kind = entry.type() == FileEntry.Type.DIRECTORY ? Kind.FOLDER : Kind.FILE;
    Path destination =
        destination(
            target, target.placeFor(source, kind, kindOf(Path.of(target.path())), oneOfSeveral));

    try (Staging staging = new Staging(destination)) {
      long size;
      if (kind == Kind.FOLDER) {
        try (InputStream tar = files.openArchive(source.path())) {
          size = Unpacker.unpack(tar, staging.path(), mode(entry));
        }
      } else {
        try (InputStream content = files.open(source.path())) {
          size = Unpacker.createFile(staging.path(), mode(entry), content);
        }
        if (Files.isRegularFile(destination, LinkOption.NOFOLLOW_LINKS)) {
          Modes.copy(destination, staging.path());
        }
      }
      staging.commit();
      return new Copied(destination.toString(), size);
    }
  }

  /**
   * An earlier download may have made any link, so only one that names the target folder is
   * followed.
   */
  private static Path destination(CopyPath target, String place) throws IOException {
    Path path = Path.of(place).toAbsolutePath();
    if (!place.equals(target.path())) {
      return path;
    }
    if (Files.isDirectory(path)) {
      return path.toRealPath();
    }
    if (Files.isSymbolicLink(path)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Nothing was copied: "
              + target
              + " is a link, and a download does not write through one.",
          "Name the file that it leads to. To print a file, use `cubby exec SANDBOX -- cat FILE`.");
    }
    return path;
  }

  private static int mode(FileEntry entry) {
    return Integer.parseInt(entry.mode(), 8);
  }

  private static Kind kindOf(Path path) {
    if (Files.isDirectory(path)) {
      return Kind.FOLDER;
    }
    return Files.exists(path) ? Kind.FILE : Kind.MISSING;
  }
}
