/** Reading snapshots as a sandbox would see them, and their portable form. */
@NullMarked
package dev.cubby.worker.contents;

import org.jspecify.annotations.NullMarked;
