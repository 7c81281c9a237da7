/** Work on results that Cubby's own modules share. It is not for applications. */
@NullMarked
package dev.cubby.sdk.internal.result;

import org.jspecify.annotations.NullMarked;
