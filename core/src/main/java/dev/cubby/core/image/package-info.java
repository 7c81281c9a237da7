/** A project's images: their names, how they come and go, and snapshots that travel as images. */
@NullMarked
package dev.cubby.core.image;

import org.jspecify.annotations.NullMarked;
