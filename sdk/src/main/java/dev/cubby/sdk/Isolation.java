package dev.cubby.sdk;

/** What stands between a sandbox and its host. Each level is stronger than those before it. */
public enum Isolation {
  /** Namespaces, cgroups and a system call filter, on the host's kernel. */
  CONTAINER,
  /** A kernel of its own, gVisor, which answers its system calls in place of the host's. */
  GVISOR,
  /** A virtual machine with a Linux kernel of its own, in which Docker can run. */
  MICROVM;

  public boolean isBelow(Isolation other) {
    return compareTo(other) < 0;
  }

  /** The stronger of the two. */
  public Isolation atLeast(Isolation minimum) {
    return isBelow(minimum) ? minimum : this;
  }
}
