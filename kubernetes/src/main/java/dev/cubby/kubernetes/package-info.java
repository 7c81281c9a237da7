/** A cluster as the machine that runs sandboxes. */
@NullMarked
package dev.cubby.kubernetes;

import org.jspecify.annotations.NullMarked;
