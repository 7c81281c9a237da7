/** Reads and fills the worker's images, snapshots and disks for backups. */
@NullMarked
package dev.cubby.worker.backup;

import org.jspecify.annotations.NullMarked;
