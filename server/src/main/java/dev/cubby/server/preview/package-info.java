/** The front for previews: browsers on one side, apps in sandboxes on the other. */
@NullMarked
package dev.cubby.server.preview;

import org.jspecify.annotations.NullMarked;
