/** Typed identifiers, valid by construction, so that they are safe in paths and on sockets. */
@NullMarked
package dev.cubby.core.id;

import org.jspecify.annotations.NullMarked;
