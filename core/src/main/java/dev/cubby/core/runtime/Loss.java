package dev.cubby.core.runtime;

import dev.cubby.core.id.SnapshotId;
import org.jspecify.annotations.Nullable;

/**
 * Why a sandbox's processes ended unasked.
 *
 * @param reason a sentence
 * @param filesKept false if its disk has gone back to how it was last saved
 * @param savedAs a snapshot that holds just what the disk now does; it may be gone
 */
public record Loss(String reason, boolean filesKept, @Nullable SnapshotId savedAs) {}
