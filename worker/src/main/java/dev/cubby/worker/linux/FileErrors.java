package dev.cubby.worker.linux;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Tells whose fault a failed call on a file is. */
public final class FileErrors {
  static final int EPERM = 1;
  static final int E2BIG = 7;
  static final int EFBIG = 27;
  static final int ERANGE = 34;
  static final int ENAMETOOLONG = 36;
  static final int ENOTEMPTY = 39;
  static final int ELOOP = 40;
  static final int EDQUOT = 122;

  private static final Set<Integer> IMPOSSIBLE =
      Set.of(
          EPERM,
          Errno.ENOENT,
          E2BIG,
          Errno.ENOTDIR,
          Errno.EINVAL,
          EFBIG,
          Errno.EMLINK,
          ERANGE,
          ENAMETOOLONG,
          ELOOP);

  private FileErrors() {}

  /** The kernel's reason, if what was asked cannot be done however healthy the machine is. */
  public static Optional<String> whyImpossible(IOException failure) {
    return failure instanceof SystemCallException call && IMPOSSIBLE.contains(call.errno())
        ? Optional.of(Libc.describe(call.errno()))
        : Optional.empty();
  }

  /** Whether an ioctl failed because it is another file system's. */
  public static boolean isUnsupported(IOException failure) {
    return failure instanceof SystemCallException call
        && Set.of(Errno.ENOTTY, Errno.EINVAL, Errno.EOPNOTSUPP).contains(call.errno());
  }

  /** The JDK and other programs give no number, only its words. */
  public static boolean isOutOfSpace(IOException failure) {
    return failure instanceof SystemCallException call
        ? call.errno() == Errno.ENOSPC || call.errno() == EDQUOT
        : String.valueOf(failure.getMessage()).contains(Libc.describe(Errno.ENOSPC));
  }

  /** For a lack of space that the kernel did not report as one. */
  public static IOException outOfSpace(String action) {
    return new SystemCallException(action, Errno.ENOSPC);
  }

  /** Throws the failure unless it is one of those expected. */
  static void expect(SystemCallException failure, int... expected) throws SystemCallException {
    for (int errno : expected) {
      if (failure.errno() == errno) {
        return;
      }
    }
    throw failure;
  }
}
