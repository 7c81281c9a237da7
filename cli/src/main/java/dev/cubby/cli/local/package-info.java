/** This computer's files and process, on any operating system. */
@NullMarked
package dev.cubby.cli.local;

import org.jspecify.annotations.NullMarked;
