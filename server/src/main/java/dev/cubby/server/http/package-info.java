/** The HTTP listener, and what every front needs from a request. */
@NullMarked
package dev.cubby.server.http;

import org.jspecify.annotations.NullMarked;
