/** The commands that run on Cubby's own machine: up, down and doctor. */
@NullMarked
package dev.cubby.cli.host;

import org.jspecify.annotations.NullMarked;
