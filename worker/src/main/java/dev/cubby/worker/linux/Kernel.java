package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalLong;

/** Reads and writes the kernel's small text files. */
public final class Kernel {
  private static final int RLIMIT_NOFILE = 7;
  private static final int KVM_GET_API_VERSION = 0xae00;
  private static final int KVM_API_VERSION = 12;

  private Kernel() {}

  public static boolean isRoot() throws IOException {
    return Libc.call("geteuid") == 0;
  }

  /** The most descriptors that this process may allow itself or its children. */
  public static long maxOpenFiles() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment softAndHard = arena.allocate(JAVA_LONG, 2);
      Libc.call("getrlimit", RLIMIT_NOFILE, softAndHard);
      return softAndHard.getAtIndex(JAVA_LONG, 1);
    }
  }

  /** Reads in large pieces: a sysctl yields nothing to a second read. */
  public static String read(Path file) throws IOException {
    return String.join("\n", Files.readAllLines(file)).strip();
  }

  public static void write(Path file, Object value) throws IOException {
    try {
      Files.writeString(file, value.toString(), StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new IOException("Could not write %s to %s: %s".formatted(value, file, e), e);
    }
  }

  /** The number in a file; empty if there is no such file, or it says "max" or -1. */
  public static OptionalLong number(Path file) throws IOException {
    String text = Files.exists(file) ? read(file) : "";
    return text.matches("\\d+") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
  }

  /** The number after a name in a table such as {@code memory.stat}; 0 if either is missing. */
  public static long field(Path file, String name) throws IOException {
    if (Files.exists(file)) {
      for (String line : Files.readAllLines(file)) {
        if (line.startsWith(name + " ")) {
          return Long.parseLong(line.substring(name.length()).strip().split(" ", 2)[0]);
        }
      }
    }
    return 0;
  }

  public static OptionalLong sysctl(String name) throws IOException {
    return number(sysctlFile(name));
  }

  /** The most "instances" or "watches" that one user may have: each namespace above has its say. */
  public static long inotifyLimit(String kind) throws IOException {
    return Math.min(
        sysctl("user.max_inotify_" + kind).orElse(0),
        sysctl("fs.inotify.max_user_" + kind).orElse(0));
  }

  /** For {@code net.*}, this file belongs to the network namespace of the thread that opens it. */
  public static Path sysctlFile(String name) {
    return Path.of("/proc/sys", name.replace('.', '/'));
  }

  /** Whether a device opens, and answers as KVM does. */
  public static boolean isKvm(Path device) {
    try (Descriptor opened = Descriptor.open(device)) {
      return Libc.call("ioctl", opened, KVM_GET_API_VERSION, 0) == KVM_API_VERSION;
    } catch (IOException e) {
      return false;
    }
  }
}
