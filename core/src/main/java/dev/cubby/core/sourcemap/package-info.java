/** Stacks of generated JavaScript, translated through source maps. */
@NullMarked
package dev.cubby.core.sourcemap;

import org.jspecify.annotations.NullMarked;
