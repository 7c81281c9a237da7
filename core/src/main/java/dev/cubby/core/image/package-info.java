/** A project's images: pulling, loading, naming and collecting them. */
@NullMarked
package dev.cubby.core.image;

import org.jspecify.annotations.NullMarked;
