/**
 * OCI layers, in both directions, and the reading of overlays that it takes to write one. Paths,
 * link targets and extended attributes are {@link dev.cubby.core.tar.Raw} throughout. The tar
 * format is handled here because commons-compress decodes all three as text, which damages file
 * capabilities, and writes no sparse files.
 */
@NullMarked
package dev.cubby.worker.layer;

import org.jspecify.annotations.NullMarked;
