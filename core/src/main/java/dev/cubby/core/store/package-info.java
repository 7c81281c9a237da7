/** The database, and waiting for what it holds to change. */
@NullMarked
package dev.cubby.core.store;

import org.jspecify.annotations.NullMarked;
