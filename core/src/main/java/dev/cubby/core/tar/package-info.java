/** The tar archives that layers are, with names as raw bytes. */
@NullMarked
package dev.cubby.core.tar;

import org.jspecify.annotations.NullMarked;
