package dev.cubby.core.runtime;

import org.jspecify.annotations.Nullable;

/**
 * How disks are kept, and how much room is left.
 *
 * @param driver its name, for people
 * @param caveat why no better driver is in use, and what to do about it
 * @param hardQuota whether a write past a disk's limit fails; if not, the limit must be polled
 * @param instantSnapshots whether a snapshot takes the same time whatever its disk holds
 * @param poolBytes what the driver has set aside on the host, used or not; 0 if it sets none aside
 * @param poolFreeBytes the part of that which is not used
 * @param hostFreeBytes what is free on the file system of the data directory
 */
public record Storage(
    String driver,
    @Nullable String caveat,
    boolean hardQuota,
    boolean instantSnapshots,
    long poolBytes,
    long poolFreeBytes,
    long hostFreeBytes) {

  /** What is free where nothing says how much is. */
  public static final long UNBOUNDED = 1L << 52;
}
