/** Serves the dashboard's pages, which then speak REST like any other client. */
@NullMarked
package dev.cubby.server.dashboard;

import org.jspecify.annotations.NullMarked;
