package dev.cubby.worker.oci;

import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Limits;

/** The processors and memory of a virtual machine that gives its programs a sandbox's limits. */
record VmShape(int cpus, long memoryBytes) {
  private static final long MEBIBYTE = 1 << 20;
  private static final long MIN_BYTES = 64 * MEBIBYTE;
  private static final int MAX_CPUS = 64;

  /** The kernel takes this much, and a share of every page. */
  private static final long KERNEL_BYTES = 64 * MEBIBYTE;

  private static final int BYTES_PER_KERNEL_BYTE = 48;

  /** For QEMU and virtiofsd, and the files that the host must remember for them. */
  private static final long HELPERS_BYTES = 192 * MEBIBYTE;

  private static final long TRANSLATED_CODE_BYTES = 192 * MEBIBYTE;

  static VmShape of(Limits limits, Capacity host) {
    long usable = Math.max(MIN_BYTES, Math.min(limits.memoryBytes(), host.memoryBytes()));
    return new VmShape(
        (int) Math.min(Math.ceil(limits.cpus()), Math.min(host.cpus(), MAX_CPUS)),
        usable + usable / BYTES_PER_KERNEL_BYTE + KERNEL_BYTES);
  }

  long mebibytes() {
    return memoryBytes / MEBIBYTE;
  }

  /** All that it can take of the host's memory. */
  long hostBytes(boolean emulated) {
    return memoryBytes + HELPERS_BYTES + (emulated ? TRANSLATED_CODE_BYTES : 0);
  }
}
