/** Tenants, and the keys that open them. */
@NullMarked
package dev.cubby.core.project;

import org.jspecify.annotations.NullMarked;
