/** This machine's package registries and certificates, and how sandboxes come to use them. */
@NullMarked
package dev.cubby.core.mirror;

import org.jspecify.annotations.NullMarked;
