package dev.cubby.worker.linux;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A user namespace, which lasts at least as long as this is open. */
public final class UserNamespace implements Closeable {
  private static final int NS_GET_PARENT = 0xb702;
  private static final boolean NESTED =
      !idMap(Path.of("/proc/self")).equals(List.of("0 0 4294967295"));

  private final Descriptor descriptor;

  private UserNamespace(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /**
   * Whether this process is in another than the machine's own. Its root then has only the rights of
   * whoever made the namespace.
   */
  public static boolean isNested() {
    return NESTED;
  }

  public static UserNamespace of(ProcessHandle process) throws IOException {
    return new UserNamespace(Descriptor.open(folder(process).resolve("ns/user")));
  }

  /** The lines of a process's {@code uid_map}, with single spaces; none if it has ended. */
  public static List<String> idMap(ProcessHandle process) {
    return idMap(folder(process));
  }

  public UserNamespace parent() throws IOException {
    return new UserNamespace(descriptor.ask(NS_GET_PARENT));
  }

  /** No other has it at the same time, but a later one may. */
  public String name() throws IOException {
    return Files.readSymbolicLink(descriptor.path()).toString();
  }

  /** A path to it for the program that is this process's {@link Successor}. */
  public Path bequeath() throws IOException {
    return Path.of("/proc/self/fd/" + Libc.call("dup", descriptor));
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }

  private static Path folder(ProcessHandle process) {
    return Path.of("/proc/" + process.pid());
  }

  private static List<String> idMap(Path process) {
    try {
      return Files.readAllLines(process.resolve("uid_map")).stream()
          .map(line -> line.strip().replaceAll(" +", " "))
          .toList();
    } catch (IOException _) {
      return List.of();
    }
  }
}
