/** The server's side of the conversation with PID 1 of a sandbox. */
@NullMarked
package dev.cubby.core.guest;

import org.jspecify.annotations.NullMarked;
