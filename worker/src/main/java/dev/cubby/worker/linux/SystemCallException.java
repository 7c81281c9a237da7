package dev.cubby.worker.linux;

import java.io.IOException;

/** A system call that failed. */
final class SystemCallException extends IOException {
  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int ESRCH = 3;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int EEXIST = 17;

  private final int errno;

  SystemCallException(String call, int errno) {
    super(call + ": " + Libc.describe(errno));
    this.errno = errno;
  }

  int errno() {
    return errno;
  }
}
