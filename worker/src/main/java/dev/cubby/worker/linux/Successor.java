package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Puts another program in the place of this process, with its id, input and output. */
public final class Successor {
  private Successor() {}

  /** Replaces this process with a program on the PATH. It comes back only by throwing. */
  public static IOException become(List<String> command) throws IOException {
    return become(command, new byte[0]);
  }

  /** The same, with this process's own arguments after the command's, byte for byte. */
  public static IOException becomeWithOwnArguments(List<String> command) throws IOException {
    return become(command, Files.readAllBytes(Path.of("/proc/self/cmdline")));
  }

  /** Makes standard input a file in memory with this content. */
  public static void replaceInput(byte[] content) throws IOException {
    try (Descriptor file = Descriptor.memoryFile()) {
      Files.write(file.path(), content);
      Libc.call("dup2", file, 0);
    }
  }

  private static IOException become(List<String> command, byte[] commandLine) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      List<MemorySegment> words =
          new ArrayList<>(command.stream().map(arena::allocateFrom).toList());
      MemorySegment more = arena.allocateFrom(JAVA_BYTE, commandLine);
      for (int at = 1; at < commandLine.length; at++) {
        if (commandLine[at - 1] == 0) {
          words.add(more.asSlice(at));
        }
      }
      MemorySegment array = arena.allocate(ADDRESS, words.size() + 1L);
      for (int at = 0; at < words.size(); at++) {
        array.setAtIndex(ADDRESS, at, words.get(at));
      }
      Libc.call("execvp", command.getFirst(), array);
      return new IOException("execvp came back");
    }
  }
}
