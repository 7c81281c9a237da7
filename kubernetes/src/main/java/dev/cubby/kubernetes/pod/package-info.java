/** A pod for each sandbox. */
@NullMarked
package dev.cubby.kubernetes.pod;

import org.jspecify.annotations.NullMarked;
