/** What travels between Cubby and its callers, and a client that speaks it. */
@NullMarked
package dev.cubby.sdk;

import org.jspecify.annotations.NullMarked;
