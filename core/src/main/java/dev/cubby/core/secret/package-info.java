/** What callers can do with secrets. */
@NullMarked
package dev.cubby.core.secret;

import org.jspecify.annotations.NullMarked;
