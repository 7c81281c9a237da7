/** Undo: a checkpoint after each step, its changed files, and diff, rewind and fork. */
@NullMarked
package dev.cubby.core.checkpoint;

import org.jspecify.annotations.NullMarked;
