/** Runs code on Jupyter kernels in sandboxes. */
@NullMarked
package dev.cubby.core.interpreter;

import org.jspecify.annotations.NullMarked;
