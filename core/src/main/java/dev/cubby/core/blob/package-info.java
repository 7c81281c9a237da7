/**
 * Large immutable files that the server keeps: artifacts, build outputs and archived workspaces.
 */
@NullMarked
package dev.cubby.core.blob;

import org.jspecify.annotations.NullMarked;
