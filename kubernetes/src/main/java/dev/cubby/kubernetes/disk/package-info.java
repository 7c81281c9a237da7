/** Disks and snapshots as they were last saved: one layer over an image. */
@NullMarked
package dev.cubby.kubernetes.disk;

import org.jspecify.annotations.NullMarked;
