/** What E2B's SDKs expect of a sandbox and Cubby has no word for: its ids, tokens and pauses. */
@NullMarked
package dev.cubby.core.e2b;

import org.jspecify.annotations.NullMarked;
