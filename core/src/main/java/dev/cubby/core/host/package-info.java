/** The health of the server's machine, and the switch that turns a project off and on. */
@NullMarked
package dev.cubby.core.host;

import org.jspecify.annotations.NullMarked;
