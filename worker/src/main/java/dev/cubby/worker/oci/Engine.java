package dev.cubby.worker.oci;

import dev.cubby.core.runtime.Limits;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.disk.Disk;
import java.io.Closeable;
import java.io.IOException;

/** Gives one level of isolation. Safe for many threads. */
interface Engine extends Closeable {
  /** A container to be started, whose cgroup exists and is empty. */
  record Launch(String name, String token, Disk disk, Cgroup cgroup) {}

  /** Throws {@code INVALID}, with the remedy, unless this machine can run it now. */
  void requireUsable();

  /**
   * Starts the guest, which then listens on {@link RunFolder#socket}. After a failure, the caller
   * destroys the cgroup and forgets the files.
   *
   * @return a process in the cgroup that lives as long as the guest, takes the guest with it when
   *     it is killed, and has the disk in its mount namespace
   */
  int start(Launch launch) throws IOException;

  /** What its cgroup needs, for a container with this {@link Limits#memoryBytes}. */
  long cgroupMemoryBytes(long memoryBytes);

  /** Holds a container to {@link Limits#processes}, and returns the tasks that its cgroup needs. */
  long limitProcesses(String name, int processes) throws IOException;
}
