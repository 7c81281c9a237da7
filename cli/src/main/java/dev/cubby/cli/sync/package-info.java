/** Moves what differs between a local folder and a sandbox. */
@NullMarked
package dev.cubby.cli.sync;

import org.jspecify.annotations.NullMarked;
