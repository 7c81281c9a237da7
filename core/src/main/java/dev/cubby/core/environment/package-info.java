/** The owner's named sets of variables and private endpoints. */
@NullMarked
package dev.cubby.core.environment;

import org.jspecify.annotations.NullMarked;
