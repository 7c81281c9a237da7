/** The formats in which images travel: references, manifests, layers and archives. */
@NullMarked
package dev.cubby.core.oci;

import org.jspecify.annotations.NullMarked;
