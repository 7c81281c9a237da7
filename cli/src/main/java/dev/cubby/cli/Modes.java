package dev.cubby.cli;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;

/** Unix permission bits, on computers that have them. Setuid, setgid and sticky never travel. */
final class Modes {
  private static final boolean SUPPORTED =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

  /** In the order of their bits, from 0400 down. */
  private static final List<PosixFilePermission> PERMISSIONS =
      List.of(PosixFilePermission.values());

  private Modes() {}

  static int of(Path path) throws IOException {
    if (!SUPPORTED) {
      return Files.isDirectory(path) ? 0755 : 0644;
    }
    return Files.getPosixFilePermissions(path).stream().mapToInt(Modes::bit).sum();
  }

  /** For making a file or folder, so that the user's umask applies. */
  static FileAttribute<?>[] atCreation(int mode) {
    if (!SUPPORTED) {
      return new FileAttribute<?>[0];
    }
    return new FileAttribute<?>[] {
      PosixFilePermissions.asFileAttribute(
          PERMISSIONS.stream()
              .filter(permission -> (mode & bit(permission)) != 0)
              .collect(Collectors.toSet()))
    };
  }

  static void copy(Path from, Path to) throws IOException {
    if (SUPPORTED) {
      Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
    }
  }

  private static int bit(PosixFilePermission permission) {
    return 0400 >> PERMISSIONS.indexOf(permission);
  }
}
