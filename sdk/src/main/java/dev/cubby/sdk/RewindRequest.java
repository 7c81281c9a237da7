package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks to put a sandbox's disk back. */
public record RewindRequest(
    @Doc("A checkpoint's id, a snapshot's name, or a stepId for the disk just after that step.")
        String checkpoint,
    @Doc("Change nothing; only say what would be undone.") @Nullable Boolean dryRun,
    @Doc("Seconds to wait for the sandbox to be ready again (default 45).")
        @Nullable Double waitSec) {}
