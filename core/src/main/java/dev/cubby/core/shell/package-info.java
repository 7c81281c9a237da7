/** A shell and a lasting workspace, in the few words that a chat assistant needs. */
@NullMarked
package dev.cubby.core.shell;

import org.jspecify.annotations.NullMarked;
