/** Workspaces: named disks that outlive their sandboxes. */
@NullMarked
package dev.cubby.core.workspace;

import org.jspecify.annotations.NullMarked;
