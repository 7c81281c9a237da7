package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where disk space goes. Snapshots share data with each other and with disks, so uses overlap. */
public record SpaceReport(
    @Doc("btrfs or directory.") String driver,
    @Doc("Why no better driver is in use, and the remedy.") @Nullable String caveat,
    @Doc("Whether a write past a sandbox's limit fails; if not, the limit is polled.")
        boolean hardQuota,
    @Doc("What is free on the file system of the data directory.") long hostFreeBytes,
    @Doc("With less than this free there, new work is refused.") long reserveBytes,
    @Doc("What the btrfs pool takes on the host, used or not; 0 if there is none.") long poolBytes,
    long poolFreeBytes,
    @Doc("The key's project; for an owner, every project.") List<Use> uses) {

  /** What one kind of thing takes in one project. */
  public record Use(
      @Doc("Absent for the images that come with Cubby.") @Nullable String project,
      Kind kind,
      long count,
      long bytes,
      @Doc("Up to five, largest first.") List<Item> largest) {}

  /** One thing, by its name or id. Checkpoints and logs go by their sandbox's. */
  public record Item(String name, long bytes) {}

  /** What takes space. */
  public enum Kind {
    SANDBOXES,
    CHECKPOINTS,
    SNAPSHOTS,
    WORKSPACES,
    IMAGES,
    ARTIFACTS,
    BUILDS,
    LOGS
  }
}
