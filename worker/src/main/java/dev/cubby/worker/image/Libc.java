package dev.cubby.worker.image;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Locale;

/**
 * The calls that unpacking needs. {@code java.nio} can neither keep a path inside a root nor, in
 * the C locale, name a file outside ASCII.
 */
enum Libc {
  /** Reaches openat2, for which the C library has no function. */
  SYSCALL(JAVA_INT, JAVA_LONG, JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG),
  CLOSE(JAVA_INT, JAVA_INT),
  WRITE(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG),
  SYNCFS(JAVA_INT, JAVA_INT),
  MKDIRAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT),
  MKFIFOAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT),
  SYMLINKAT(JAVA_INT, ADDRESS, JAVA_INT, ADDRESS),
  LINKAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT),
  UNLINKAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT),
  FCHMODAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
  FCHOWNAT(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT),
  UTIMENSAT(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS, JAVA_INT),
  STRERROR(ADDRESS, JAVA_INT);

  static final int ENOENT = 2;
  static final int EAGAIN = 11;
  static final int EEXIST = 17;
  static final int EISDIR = 21;

  /** A call that set errno. */
  static final class Failure extends IOException {
    final int errno;

    Failure(int errno, String message) {
      super(message);
      this.errno = errno;
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // Method handles are immutable.
  private final MethodHandle function;

  Libc(MemoryLayout result, MemoryLayout... parameters) {
    Linker linker = Linker.nativeLinker();
    MethodHandle exact =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow(name().toLowerCase(Locale.ROOT)),
            FunctionDescriptor.of(result, parameters),
            Linker.Option.captureCallState("errno"));
    function = exact.asType(exact.type().generic()).asSpreader(Object[].class, parameters.length);
  }

  /** Passes a string as UTF-8 and a {@code long[]} as a struct of its elements. */
  int call(Object... arguments) throws Failure {
    try (Arena arena = Arena.ofConfined()) {
      Object[] lowered = new Object[arguments.length];
      for (int i = 0; i < arguments.length; i++) {
        lowered[i] =
            switch (arguments[i]) {
              case String text -> arena.allocateFrom(text);
              case long[] fields -> arena.allocateFrom(JAVA_LONG, fields);
              case Object other -> other;
            };
      }
      MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
      int result = ((Number) invoke(state, lowered)).intValue();
      if (result < 0) {
        int errno = state.get(JAVA_INT, 0);
        MemorySegment reason = (MemorySegment) STRERROR.invoke(state, errno);
        throw new Failure(errno, reason.reinterpret(Integer.MAX_VALUE).getString(0));
      }
      return result;
    }
  }

  private Object invoke(Object state, Object... arguments) {
    try {
      return function.invokeExact(state, arguments);
    } catch (Throwable e) {
      throw new IllegalStateException("Bad call of " + this, e);
    }
  }
}
