/** The shapes of requests and results, read off their records once for every front. */
@NullMarked
package dev.cubby.server.wire;

import org.jspecify.annotations.NullMarked;
