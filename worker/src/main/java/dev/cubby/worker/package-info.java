/** The privileged process, and what the server and the command line use of it. */
@NullMarked
package dev.cubby.worker;

import org.jspecify.annotations.NullMarked;
