package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** What deleting something did or, on a dry run, would do. */
public record Removal(
    String id,
    boolean dryRun,
    @Doc("On a dry run: what would be gone.") @Nullable String wouldLose) {}
