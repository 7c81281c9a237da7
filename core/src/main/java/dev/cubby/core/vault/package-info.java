/** Keeps secrets encrypted, and gives out what commands, the gateway and masks need of them. */
@NullMarked
package dev.cubby.core.vault;

import org.jspecify.annotations.NullMarked;
