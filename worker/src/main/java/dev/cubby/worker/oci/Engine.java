package dev.cubby.worker.oci;

import dev.cubby.core.runtime.Limits;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives one level of isolation. Safe for many threads. */
interface Engine extends Closeable {
  /**
   * A container to be started, whose cgroup exists and is empty.
   *
   * @param limits null for a member of the pool
   */
  record Launch(String name, String token, Disk disk, Cgroup cgroup, @Nullable Limits limits) {}

  /** Throws {@code INVALID}, with the remedy, unless this machine can run it now. */
  void requireUsable();

  /** Throws {@code NotYet} while it fetches what it starts containers with. */
  default void awaitParts() throws IOException {}

  /**
   * Starts the guest, which then listens on {@link RunFolder#socket}. After a failure, the caller
   * destroys the cgroup and forgets the files.
   *
   * @return a process in the cgroup that lives as long as the guest, takes the guest with it when
   *     it is killed, and has the disk in its mount namespace
   */
  int start(Launch launch) throws IOException;

  /** What its cgroup needs, for a container with these limits. */
  long cgroupMemoryBytes(Limits limits);

  /** Holds a container to {@link Limits#processes}, and returns the tasks that its cgroup needs. */
  long limitProcesses(String name, int processes) throws IOException;
}
