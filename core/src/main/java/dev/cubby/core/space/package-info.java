/** Where disk space goes. */
@NullMarked
package dev.cubby.core.space;

import org.jspecify.annotations.NullMarked;
