package dev.cubby.worker.disk;

import dev.cubby.core.runtime.Snapshots.Outcome;
import dev.cubby.core.runtime.Storage;
import dev.cubby.worker.linux.Namespaces;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps volumes. Safe for many threads. A {@code target} appears whole or not at all, survives a
 * power cut, and is left alone if it exists by then.
 */
interface Driver extends Closeable {
  Shelves shelves();

  Storage storage() throws IOException;

  /** Throws {@code NO_CAPACITY} unless there is room for new disks and snapshots. */
  void requireRoom() throws IOException;

  /** Makes an empty volume, which a rename can move to another shelf, also while it is mounted. */
  void create(Volume draft) throws IOException;

  /** Makes a snapshot of a draft, which the caller then deletes. */
  void seal(Volume draft, Volume target) throws IOException;

  /** Whether a snapshot shows its whole disk as it was at one moment. */
  boolean takesAtOnce();

  /** As {@link dev.cubby.core.runtime.Snapshots#take}. */
  void take(Volume disk, Volume target, @Nullable Volume previous) throws IOException;

  /** As {@link dev.cubby.core.runtime.Snapshots#checkpoint}; with no previous, it has changed. */
  Outcome checkpoint(Volume disk, Volume target, @Nullable Volume previous) throws IOException;

  void restore(Volume snapshot, Volume target) throws IOException;

  /** 0 if there is no such volume. */
  long usedBytes(Volume volume) throws IOException;

  /** As {@link Namespaces#apart}, on a thread that can mount this driver's volumes. */
  <T> T apart(Namespaces.Work<T> work) throws IOException;

  /** Readies a disk or draft for a mount on such a thread, and returns the path to use there. */
  Volume prepareMount(Volume volume) throws IOException;

  /** Frees a little space after a mount has found none; false if it cannot. */
  boolean makeRoomToMount() throws IOException;

  /** Sets the hard quota of a mounted disk, if this driver has any. */
  void limit(Volume disk, long bytes) throws IOException;

  /** Does nothing if there is no such volume. Its space may come back later. */
  void delete(Volume volume) throws IOException;
}
