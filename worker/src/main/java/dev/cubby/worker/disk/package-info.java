/** The directory disk driver: an overlay whose upper layer is a plain folder. */
@NullMarked
package dev.cubby.worker.disk;

import org.jspecify.annotations.NullMarked;
