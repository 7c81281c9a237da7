/** Builds: commands whose outputs are cached by their inputs, for the whole project. */
@NullMarked
package dev.cubby.core.build;

import org.jspecify.annotations.NullMarked;
