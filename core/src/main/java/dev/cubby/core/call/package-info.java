/** Checks on what callers send, shared by every service. */
@NullMarked
package dev.cubby.core.call;

import org.jspecify.annotations.NullMarked;
