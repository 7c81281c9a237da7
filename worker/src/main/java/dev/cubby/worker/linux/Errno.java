package dev.cubby.worker.linux;

/** Error numbers of file systems and devices, which are the same on x86-64 and AArch64. */
final class Errno {
  static final int ENOENT = 2;
  static final int ENXIO = 6;
  static final int EBUSY = 16;
  static final int EXDEV = 18;
  static final int ENOTDIR = 20;
  static final int EINVAL = 22;
  static final int ENOTTY = 25;
  static final int ENOSPC = 28;
  static final int EMLINK = 31;
  static final int ENODATA = 61;
  static final int EOPNOTSUPP = 95;

  private Errno() {}
}
