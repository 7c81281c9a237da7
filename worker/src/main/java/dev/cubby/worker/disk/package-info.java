/** Disks and snapshots: the upper layers of overlays, kept by the btrfs or the directory driver. */
@NullMarked
package dev.cubby.worker.disk;

import org.jspecify.annotations.NullMarked;
