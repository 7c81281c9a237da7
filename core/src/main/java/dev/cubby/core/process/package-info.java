/** Commands: starting them, draining their output into the store, and reading it back. */
@NullMarked
package dev.cubby.core.process;

import org.jspecify.annotations.NullMarked;
