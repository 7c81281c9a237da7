/** A sandbox's life: admission, starting, deadlines and ending. */
@NullMarked
package dev.cubby.core.sandbox;

import org.jspecify.annotations.NullMarked;
