package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** The three processes of a running installation, each known by a pid file. */
enum Role {
  UP,
  SERVER,
  WORKER;

  /** Longer than {@link #UP} can take to stop the other two. */
  private static final Duration UP_GRACE = Duration.ofSeconds(40);

  private static final Duration CHILD_GRACE = Duration.ofSeconds(15);

  String label() {
    return Json.name(this);
  }

  Path pidFile(Installation installation) {
    return installation.run().resolve(label() + ".pid");
  }

  /** The argument that shows, in the process list, whose worker or server a JVM is. */
  String marker(Installation installation) {
    return "-Dcubby.process=%s/%s".formatted(installation.id(), label());
  }

  void record(Installation installation, long pid) throws IOException {
    HostFiles.write(pidFile(installation), pid + "\n", HostFiles.Owner.ROOT, 0644);
  }

  /** The live process in this role. A pid that another program has since been given is not it. */
  Optional<ProcessHandle> find(Installation installation) {
    try {
      long pid = Long.parseLong(Files.readString(pidFile(installation)).strip());
      return ProcessHandle.of(pid).filter(process -> isPlayedBy(process, installation));
    } catch (IOException | NumberFormatException _) {
      return Optional.empty();
    }
  }

  /** Sends TERM, and KILL after a grace period. */
  void stop(ProcessHandle process) throws InterruptedException {
    process.destroy();
    if (!ends(process, this == UP ? UP_GRACE : CHILD_GRACE)) {
      process.destroyForcibly();
      if (!ends(process, CHILD_GRACE)) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "Cubby's %s process (pid %d) did not end on SIGKILL.".formatted(label(), process.pid()),
            "Look in dmesg for a stalled disk, then run this again.");
      }
    }
  }

  /** False for a process that is ending, and so shows no arguments. */
  static boolean lacksArgument(ProcessHandle process, String argument) {
    try {
      String arguments = new String(Files.readAllBytes(proc(process, "cmdline")), UTF_8);
      return !arguments.isEmpty() && !arguments.contains("\0" + argument + "\0");
    } catch (IOException _) {
      return false;
    }
  }

  private boolean isPlayedBy(ProcessHandle process, Installation installation) {
    try {
      if (this == UP) {
        return holdsOpen(process, pidFile(installation).toRealPath());
      }
      String arguments = Files.readString(proc(process, "cmdline"), ISO_8859_1);
      return Arrays.asList(arguments.split("\0", -1)).contains(marker(installation));
    } catch (IOException | UncheckedIOException _) {
      return false;
    }
  }

  private static boolean holdsOpen(ProcessHandle process, Path file) throws IOException {
    try (Stream<Path> descriptors = Files.list(proc(process, "fd"))) {
      return descriptors.anyMatch(descriptor -> leadsTo(descriptor, file));
    }
  }

  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.readSymbolicLink(descriptor).equals(file);
    } catch (IOException _) {
      return false;
    }
  }

  private static boolean ends(ProcessHandle process, Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (process.isAlive() && !isZombie(process)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.sleep(20);
    }
    return true;
  }

  /** A zombie counts as alive until its parent collects it, which some parents never do. */
  private static boolean isZombie(ProcessHandle process) {
    try {
      String status = Files.readString(proc(process, "status"), ISO_8859_1);
      // The first thread can be a zombie while others still hold the process's locks and sockets.
      return status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
    } catch (IOException _) {
      return true;
    }
  }

  private static Path proc(ProcessHandle process, String name) {
    return Path.of("/proc", Long.toString(process.pid()), name);
  }
}
