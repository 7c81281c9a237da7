package dev.cubby.worker.linux;

import java.io.IOException;

/** A system call that failed. */
final class SystemCallException extends IOException {
  static final int ESRCH = 3;
  static final int EINTR = 4;
  static final int EAGAIN = 11;

  private final int errno;

  SystemCallException(String call, int errno) {
    super(call + ": " + describe(errno));
    this.errno = errno;
  }

  int errno() {
    return errno;
  }

  private static String describe(int errno) {
    return switch (errno) {
      case 1 -> "Operation not permitted";
      case 2 -> "No such file or directory";
      case 12 -> "Cannot allocate memory";
      case 13 -> "Permission denied";
      case 19 -> "No such device";
      case 22 -> "Invalid argument";
      case 24 -> "Too many open files";
      case 28 -> "No space left on device";
      default -> "errno " + errno;
    };
  }
}
