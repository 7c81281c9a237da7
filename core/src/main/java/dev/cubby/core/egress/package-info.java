/** The gateway through which all of a sandbox's outbound traffic passes. */
@NullMarked
package dev.cubby.core.egress;

import org.jspecify.annotations.NullMarked;
