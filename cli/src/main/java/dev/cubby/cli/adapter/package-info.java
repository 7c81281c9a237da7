/** Serves a server's toolset over standard input and output. */
@NullMarked
package dev.cubby.cli.adapter;

import org.jspecify.annotations.NullMarked;
