/** The wire format of E2B's SDKs: its REST API, and what they send to a sandbox. */
@NullMarked
package dev.cubby.server.e2b;

import org.jspecify.annotations.NullMarked;
