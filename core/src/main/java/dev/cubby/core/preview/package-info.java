/** The preview proxy, and the script that it adds to pages. */
@NullMarked
package dev.cubby.core.preview;

import org.jspecify.annotations.NullMarked;
