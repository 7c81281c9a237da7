package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An immutable copy of a disk. One that is tied to a step is a checkpoint. */
public record Snapshot(
    String id,
    @Doc("With a name it outlives its sandbox, and new sandboxes can start from it.")
        @Nullable String name,
    @Doc("False while its files are still being copied. It can be used at once all the same.")
        boolean ready,
    @Doc("Whether Cubby took it unasked.") boolean automatic,
    @Doc("False if other steps ran meanwhile, so that it may hold some of their changes too.")
        boolean exact,
    @Nullable String sandboxId,
    @Doc("The step just after which it was taken. Absent for the one that undoes a rewind.")
        @Nullable String stepId,
    @Doc("What that step did.") @Nullable String summary,
    @Doc("How many paths that step changed, once known.") @Nullable Long changedFiles,
    String image,
    Instant createdAt,
    @Doc("The size of a named one's files, once measured. Snapshots may share this space.")
        @Nullable Long bytes) {}
