/** The cubby command, and those of its commands that are clients of a server. */
@NullMarked
package dev.cubby.cli;

import org.jspecify.annotations.NullMarked;
