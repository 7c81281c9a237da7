/** Layers in the blob store, and the trees of files that they make. */
@NullMarked
package dev.cubby.kubernetes.layer;

import org.jspecify.annotations.NullMarked;
