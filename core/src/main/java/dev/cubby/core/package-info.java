/** Assembles the services that every front translates to. */
@NullMarked
package dev.cubby.core;

import org.jspecify.annotations.NullMarked;
