/** A client for OCI registries, which goes only where the caller may. */
@NullMarked
package dev.cubby.core.registry;

import org.jspecify.annotations.NullMarked;
