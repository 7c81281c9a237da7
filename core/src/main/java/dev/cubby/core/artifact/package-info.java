/** Files and folders that were exported from sandboxes, and are kept after those have ended. */
@NullMarked
package dev.cubby.core.artifact;

import org.jspecify.annotations.NullMarked;
