package dev.cubby.cli;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Opens an archive that a command names: a file, or - for standard input. */
final class ArchiveFile {
  static final String STANDARD = "-";

  private ArchiveFile() {}

  static <T> T send(String name, Function<InputStream, T> sender) {
    if (name.equals(STANDARD)) {
      return sender.apply(System.in);
    }
    Path file = Path.of(name);
    if (Files.isDirectory(file)) {
      throw CubbyException.invalid(
          name + " is a folder, not an archive.",
          "Pack it on the way: tar -C FOLDER -c . | cubby … -");
    }
    try (InputStream archive = Files.newInputStream(file)) {
      return sender.apply(archive);
    } catch (IOException e) {
      throw LocalFailures.of("read the archive", e);
    }
  }
}
