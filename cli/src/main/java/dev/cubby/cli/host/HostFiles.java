package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import com.sun.security.auth.module.UnixSystem;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Makes files and folders with a stated owner and mode, whatever the umask. */
final class HostFiles {
  /** Ends the name of a file that is still being written. */
  static final String PARTIAL = ".partial";

  record Owner(int uid, int gid) {
    static final Owner ROOT = new Owner(0, 0);

    static Owner serverOf(Installation installation) {
      return new Owner(installation.serverId(), installation.serverId());
    }

    /** The person behind sudo, else root. */
    static Owner caller(Map<String, String> environment) {
      String uid = environment.getOrDefault("SUDO_UID", "");
      String gid = environment.getOrDefault("SUDO_GID", "");
      return uid.matches("\\d{1,10}") && gid.matches("\\d{1,10}")
          ? new Owner((int) Long.parseLong(uid), (int) Long.parseLong(gid))
          : ROOT;
    }
  }

  private HostFiles() {}

  static boolean isRoot() {
    return new UnixSystem().getUid() == 0;
  }

  /** Words a failed file operation for the owner. The JDK names some causes only by their class. */
  static CubbyException failure(String what, IOException cause) {
    String reason =
        switch (cause) {
          case AccessDeniedException _ -> ": permission denied";
          case NoSuchFileException _ -> ": no such file or directory";
          case FileAlreadyExistsException _ -> ": a file of that name is in the way";
          default -> "";
        };
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "%s: %s%s.".formatted(what, cause.getMessage(), reason),
        "Check that path, its permissions and the free space on its disk, then run this again.",
        cause);
  }

  /** Makes the folder if it is missing, and never replaces it. */
  static void directory(Path directory, Owner owner, int mode) throws IOException {
    Files.createDirectories(directory);
    assign(directory, owner, mode);
  }

  /** Replaces the file in one step. At no moment is its text more open than {@code mode}. */
  static void write(Path file, String text, Owner owner, int mode) throws IOException {
    Path partial = file.resolveSibling(file.getFileName() + PARTIAL);
    Files.deleteIfExists(partial);
    try (var channel =
        Files.newByteChannel(
            partial,
            Set.of(CREATE_NEW, StandardOpenOption.WRITE, SYNC),
            PosixFilePermissions.asFileAttribute(Set.of()))) {
      Channels.newOutputStream(channel).write(text.getBytes(UTF_8));
    }
    assign(partial, owner, mode);
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  static void assign(Path path, Owner owner, int mode) throws IOException {
    Files.setAttribute(path, "unix:uid", owner.uid(), NOFOLLOW_LINKS);
    Files.setAttribute(path, "unix:gid", owner.gid(), NOFOLLOW_LINKS);
    Files.setAttribute(path, "unix:mode", mode, NOFOLLOW_LINKS);
  }

  /** Removes a tree, if it exists. Follows no link, and refuses while anything is mounted in it. */
  static void deleteTree(Path root) throws IOException {
    if (!Files.exists(root, NOFOLLOW_LINKS)) {
      return;
    }
    String mounts = new String(Files.readAllBytes(Path.of("/proc/self/mountinfo")), UTF_8);
    if (mounts.contains(" " + root.toString().replace(" ", "\\040") + "/")) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "%s was not removed, because something is still mounted in it.".formatted(root),
          "Find it with findmnt, unmount it, and run this again.");
    }
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList().reversed()) {
        Files.deleteIfExists(path);
      }
    }
  }
}
