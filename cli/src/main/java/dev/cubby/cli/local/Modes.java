package dev.cubby.cli.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;

/** Unix permission bits, on computers that have them. Setuid, setgid and sticky never travel. */
public final class Modes {
  private static final boolean SUPPORTED =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

  private static final Class<? extends BasicFileAttributes> VIEW =
      SUPPORTED ? PosixFileAttributes.class : BasicFileAttributes.class;

  /** In the order of their bits, from 0400 down. */
  private static final List<PosixFilePermission> PERMISSIONS =
      List.of(PosixFilePermission.values());

  private Modes() {}

  public static int of(Path path) throws IOException {
    return of(Files.readAttributes(path, VIEW));
  }

  public static int of(BasicFileAttributes attributes) {
    if (!(attributes instanceof PosixFileAttributes posix)) {
      return attributes.isDirectory() ? 0755 : 0644;
    }
    int mode = 0;
    for (PosixFilePermission permission : posix.permissions()) {
      mode |= bit(permission);
    }
    return mode;
  }

  /** With permissions where there are any. A link is not followed. */
  public static BasicFileAttributes attributes(Path path) throws IOException {
    return Files.readAttributes(path, VIEW, NOFOLLOW_LINKS);
  }

  /** For making a file or folder, so that the user's umask applies. */
  public static FileAttribute<?>[] atCreation(int mode) {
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

  public static void copy(Path from, Path to) throws IOException {
    if (SUPPORTED) {
      Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
    }
  }

  private static int bit(PosixFilePermission permission) {
    return 0400 >> PERMISSIONS.indexOf(permission);
  }
}
