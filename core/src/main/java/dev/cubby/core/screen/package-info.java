/** A sandbox's screen and browser: pictures, recordings, input, thumbnails and CDP. */
@NullMarked
package dev.cubby.core.screen;

import org.jspecify.annotations.NullMarked;
