/** What Cubby's own modules share with the SDK. It is no part of the SDK's stable surface. */
@NullMarked
package dev.cubby.sdk.internal;

import org.jspecify.annotations.NullMarked;
