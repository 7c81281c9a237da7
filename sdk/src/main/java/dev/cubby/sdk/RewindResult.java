package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** What a rewind did or, on a dry run, would do. */
public record RewindResult(
    String id,
    SandboxStatus status,
    @Nullable String statusReason,
    boolean dryRun,
    @Doc(
            "False if a command still ran when the checkpoint was taken, so that its files may be"
                + " half written.")
        boolean exact,
    @Doc("The checkpoint of the disk just before the rewind. Rewind to it to undo this one.")
        @Nullable String undo,
    @Nullable String stepId,
    @Doc("On a dry run: what a real rewind would end and undo.") @Nullable String wouldLose,
    @Doc("On a dry run: the changes since the checkpoint, which would be undone.")
        @Nullable FileChanges changes,
    String dashboardUrl) {}
