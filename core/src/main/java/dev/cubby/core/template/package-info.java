/** Named starting points for sandboxes: built step by step, or saved from a running sandbox. */
@NullMarked
package dev.cubby.core.template;

import org.jspecify.annotations.NullMarked;
