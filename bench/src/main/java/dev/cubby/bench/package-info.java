/** Measures Cubby beside Docker Engine and the host. scripts/bench starts and removes them. */
@NullMarked
package dev.cubby.bench;

import org.jspecify.annotations.NullMarked;
