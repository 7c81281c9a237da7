/** The record of snapshots: taking, naming, keeping and collecting them. */
@NullMarked
package dev.cubby.core.snapshot;

import org.jspecify.annotations.NullMarked;
