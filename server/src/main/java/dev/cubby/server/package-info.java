/** The unprivileged process: wires the drivers to core, and core to the fronts. */
@NullMarked
package dev.cubby.server;

import org.jspecify.annotations.NullMarked;
