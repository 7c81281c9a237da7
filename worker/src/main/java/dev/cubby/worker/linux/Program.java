package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A program of the host. Unlike a {@link ProcessBuilder}'s, it can be given any descriptor, runs in
 * a session of its own, where a terminal's Ctrl-C does not reach, and needs no reaper thread, which
 * would keep the caller's namespaces alive. It inherits those from the calling thread.
 */
public enum Program {
  RUNC("runc", "runc"),
  CRUN("crun", "crun"),
  RUNSC("runsc", "runsc"),
  NFT("nft", "nftables"),
  IP("ip", "iproute2"),
  MKFS_BTRFS("mkfs.btrfs", "btrfs-progs"),
  SH("sh", "dash"),
  RM("rm", "coreutils"),
  DU("du", "coreutils");

  /** Fixed, so that root never runs something from a folder in the owner's own PATH. */
  private static final String SEARCH_PATH =
      "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private static final String CLOSE_FROM = "posix_spawn_file_actions_addclosefrom_np";
  private static final int OPAQUE_STRUCT_BYTES = 512;
  private static final int POSIX_SPAWN_SETSIGDEF = 0x04;
  private static final int POSIX_SPAWN_SETSIGMASK = 0x08;
  private static final int POSIX_SPAWN_SETSID = 0x80;

  private final String command;
  private final String debianPackage;

  Program(String command, String debianPackage) {
    this.command = command;
    this.debianPackage = debianPackage;
  }

  /** Whether this machine's C library can spawn in this way: glibc can from 2.34. */
  public static boolean isSupported() {
    return Libc.has(CLOSE_FROM);
  }

  public String command() {
    return command;
  }

  public String debianPackage() {
    return debianPackage;
  }

  public Optional<Path> find() {
    return Stream.of(SEARCH_PATH.split(":"))
        .map(folder -> Path.of(folder, command))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public Path path() throws IOException {
    return find().orElseThrow(() -> new IOException(command + " is not installed"));
  }

  /**
   * Runs this to its end.
   *
   * @return the first 4 KiB of its output
   * @throws IOException with that output, if it fails
   */
  public String run(List<String> arguments, String input, Duration deadline) throws IOException {
    try (Descriptor in = Descriptor.memoryFile();
        Descriptor out = Descriptor.memoryFile()) {
      Files.writeString(in.path(), input);
      boolean succeeded = succeeds(arguments, List.of(in, out, out), deadline);
      String output = out.head();
      if (!succeeded) {
        throw new IOException(command + " failed: " + output);
      }
      return output;
    }
  }

  /** The first 4 KiB of its standard output, whether it succeeds or not. */
  public String output(List<String> arguments, Duration deadline) throws IOException {
    try (Descriptor nothing = Descriptor.nullDevice();
        Descriptor out = Descriptor.memoryFile()) {
      succeeds(arguments, List.of(nothing, out, nothing), deadline);
      return out.head();
    }
  }

  /** The first line of its answer to {@code --version}. */
  public String version() throws IOException {
    return run(List.of("--version"), "", Duration.ofSeconds(10)).split("\n", 2)[0];
  }

  /**
   * Runs this with no input, and {@code third} as its descriptor 3. Give it no file of the host's
   * as output: crun 1.8 makes the container's root the owner of its standard streams, even of
   * /dev/null.
   */
  public boolean succeedsWith(
      Descriptor output, Descriptor third, List<String> arguments, Duration deadline)
      throws IOException {
    try (Descriptor nothing = Descriptor.memoryFile()) {
      return succeeds(arguments, List.of(nothing, output, output, third), deadline);
    }
  }

  private boolean succeeds(List<String> arguments, List<Descriptor> descriptors, Duration deadline)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      int pid = spawn(arena, arguments, descriptors);
      try (PinnedProcess child = PinnedProcess.of(pid).orElseThrow()) {
        boolean inTime = child.awaitExit(deadline);
        child.kill();
        MemorySegment status = arena.allocate(JAVA_INT);
        Libc.call("waitpid", pid, status, 0);
        if (!inTime) {
          throw new IOException("%s took more than %d ms".formatted(command, deadline.toMillis()));
        }
        return status.get(JAVA_INT, 0) == 0;
      }
    }
  }

  private int spawn(Arena arena, List<String> arguments, List<Descriptor> descriptors)
      throws IOException {
    MemorySegment attributes = opaqueStruct(arena);
    MemorySegment signals = opaqueStruct(arena);
    Libc.callReturningError("posix_spawnattr_init", attributes);
    Libc.callReturningError("posix_spawnattr_setsigmask", attributes, signals);
    Libc.callReturningError("posix_spawnattr_setsigdefault", attributes, signals.fill((byte) -1));
    Libc.callReturningError(
        "posix_spawnattr_setflags",
        attributes,
        POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    MemorySegment actions = opaqueStruct(arena);
    Libc.callReturningError("posix_spawn_file_actions_init", actions);
    try {
      for (int i = 0; i < descriptors.size(); i++) {
        Libc.callReturningError("posix_spawn_file_actions_adddup2", actions, descriptors.get(i), i);
      }
      Libc.callReturningError(CLOSE_FROM, actions, descriptors.size());
      MemorySegment pid = arena.allocate(JAVA_INT);
      Libc.callReturningError(
          "posix_spawn",
          pid,
          path(),
          actions,
          attributes,
          strings(arena, Stream.concat(Stream.of(command), arguments.stream()).toList()),
          strings(arena, List.of("PATH=" + SEARCH_PATH, "LC_ALL=C")));
      return pid.get(JAVA_INT, 0);
    } finally {
      Libc.callReturningError("posix_spawn_file_actions_destroy", actions);
    }
  }

  private static MemorySegment opaqueStruct(Arena arena) {
    return arena.allocate(OPAQUE_STRUCT_BYTES, Long.BYTES);
  }

  private static MemorySegment strings(Arena arena, List<String> strings) {
    MemorySegment array = arena.allocate(ADDRESS, strings.size() + 1L);
    for (int i = 0; i < strings.size(); i++) {
      array.setAtIndex(ADDRESS, i, arena.allocateFrom(strings.get(i)));
    }
    return array;
  }
}
