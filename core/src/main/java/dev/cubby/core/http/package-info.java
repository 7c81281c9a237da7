/** HTTP/1.1 on a connection that someone else has opened. */
@NullMarked
package dev.cubby.core.http;

import org.jspecify.annotations.NullMarked;
