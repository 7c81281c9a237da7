/** Toolchains: named recipes that each add a language to an image. */
@NullMarked
package dev.cubby.core.toolchain;

import org.jspecify.annotations.NullMarked;
