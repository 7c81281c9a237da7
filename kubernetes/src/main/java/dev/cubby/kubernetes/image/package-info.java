/** Images as layers, and the registry from which nodes pull them. */
@NullMarked
package dev.cubby.kubernetes.image;

import org.jspecify.annotations.NullMarked;
