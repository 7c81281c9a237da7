package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls functions of the C library that take up to six integers or pointers and return one. On
 * x86-64 and AArch64 all of those share one calling convention, so one method handle serves.
 */
final class Libc {
  static final long NULL = 0;

  private static final int ARGUMENTS = 6;
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MemoryLayout STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
          Linker.Option.captureCallState("errno"),
          Linker.Option.firstVariadicArg(1));
  private static final MethodHandle STRERROR =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("strerror"), FunctionDescriptor.of(ADDRESS, JAVA_INT));
  private static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();

  private Libc() {}

  static boolean has(String function) {
    return LINKER.defaultLookup().find(function).isPresent();
  }

  static String describe(int errno) {
    try {
      MemorySegment text = (MemorySegment) STRERROR.invokeExact(errno);
      return text.reinterpret(Integer.MAX_VALUE).getString(0);
    } catch (Throwable e) {
      throw new LinkageError("Could not call strerror", e);
    }
  }

  /** Calls a function that fails with -1 and errno, again whenever a signal interrupts it. */
  static int call(String function, Object... arguments) throws IOException {
    return (int) repeat(false, function, arguments);
  }

  /** As {@link #call}, for a function that returns a size or an offset. */
  static long callForLong(String function, Object... arguments) throws IOException {
    return repeat(true, function, arguments);
  }

  private static long repeat(boolean wide, String function, Object[] arguments) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(STATE);
      while (true) {
        long result = invoke(arena, state, function, arguments);
        if ((wide ? result : (int) result) != -1) {
          return result;
        }
        int errno = state.get(JAVA_INT, ERRNO);
        if (errno != SystemCallException.EINTR || function.equals("close")) {
          throw new SystemCallException(function + Arrays.toString(arguments), errno);
        }
      }
    }
  }

  /** As {@link #call}, but false if it fails with one of the {@code expected} error numbers. */
  static boolean attempt(Set<Integer> expected, String function, Object... arguments)
      throws IOException {
    try {
      call(function, arguments);
      return true;
    } catch (SystemCallException e) {
      if (expected.contains(e.errno())) {
        return false;
      }
      throw e;
    }
  }

  /** Calls a function that returns its error number, as the posix_spawn family does. */
  static void callReturningError(String function, Object... arguments) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      int errno = (int) invoke(arena, arena.allocate(STATE), function, arguments);
      if (errno != 0) {
        throw new SystemCallException(function, errno);
      }
    }
  }

  private static long invoke(
      Arena arena, MemorySegment state, String function, Object[] arguments) {
    MemorySegment address =
        FUNCTIONS.computeIfAbsent(function, LINKER.defaultLookup()::findOrThrow);
    long[] words = new long[ARGUMENTS];
    for (int i = 0; i < arguments.length; i++) {
      words[i] = word(arena, arguments[i]);
    }
    try {
      return (long)
          CALL.invokeExact(
              address, state, words[0], words[1], words[2], words[3], words[4], words[5]);
    } catch (Throwable e) {
      throw new LinkageError("Could not call " + function, e);
    }
  }

  private static long word(Arena arena, Object argument) {
    return switch (argument) {
      case Number number -> number.longValue();
      case Descriptor descriptor -> descriptor.number();
      case MemorySegment memory -> memory.address();
      case String text -> arena.allocateFrom(text).address();
      case byte[] name ->
          arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(name, name.length + 1)).address();
      case long[] struct -> arena.allocateFrom(JAVA_LONG, struct).address();
      case Path path -> arena.allocateFrom(path.toString()).address();
      default -> throw new IllegalArgumentException("C has no form for " + argument);
    };
  }
}
