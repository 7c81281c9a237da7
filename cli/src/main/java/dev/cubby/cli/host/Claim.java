package dev.cubby.cli.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The sole right to start or stop an installation. The kernel ends it with its holder. */
final class Claim implements Closeable {
  private final FileChannel lock;

  private Claim(FileChannel lock) {
    this.lock = lock;
  }

  /** Throws {@code CONFLICT} while another process holds it. */
  static Claim take(DataDirectory directory) throws IOException {
    Optional<Claim> claim = tryTake(directory);
    if (claim.isEmpty()) {
      String where = directory.serverUrl().map(url -> ", at " + url).orElse("");
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Cubby is already running on %s%s.".formatted(directory.path(), where),
          "Use that one, or stop it with: " + directory.command("down"));
    }
    return claim.get();
  }

  /** Empty while another process holds it. */
  static Optional<Claim> tryTake(DataDirectory directory) throws IOException {
    FileChannel lock =
        FileChannel.open(
            directory.lockFile(),
            Set.of(CREATE, WRITE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    if (lock.tryLock() == null) {
      lock.close();
      return Optional.empty();
    }
    return Optional.of(new Claim(lock));
  }

  /** Ends a server or worker whose {@code up} was killed, and that has not left by itself yet. */
  void stopLeftovers(Installation installation) throws InterruptedException {
    // Units have no `up`, and their worker runs the program of another directory.
    String program = Jvms.jar(installation.data()).toString();
    Optional<ProcessHandle> other =
        Role.UP
            .find(installation)
            .or(() ->
                Role.WORKER
                    .find(installation)
                    .filter(worker -> Role.lacksArgument(worker, program)));
    if (other.isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "%s is a copy of a data directory on which Cubby is running (pid %d)."
              .formatted(installation.data(), other.get().pid()),
          "Run cubby down on the original first: the two have the same id.");
    }
    for (Role role : List.of(Role.SERVER, Role.WORKER)) {
      Optional<ProcessHandle> leftover = role.find(installation);
      if (leftover.isPresent()) {
        role.stop(leftover.get());
      }
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
