package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a sandbox's checkpoints, newest first. */
public record CheckpointPage(
    List<Snapshot> checkpoints,
    @Doc("Pass it back for the next page; absent on the last.") @Nullable String cursor,
    @Doc("Why steps get no automatic checkpoint, if so.") @Nullable String notice) {}
