/** Small helpers for the text that callers type and read. */
@NullMarked
package dev.cubby.core.text;

import org.jspecify.annotations.NullMarked;
