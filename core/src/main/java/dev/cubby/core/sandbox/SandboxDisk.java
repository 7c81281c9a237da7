package dev.cubby.core.sandbox;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.WorkspaceId;
import org.jspecify.annotations.Nullable;

/**
 * What the store knows of a sandbox's disk.
 *
 * @param made whether it exists and so may hold someone's work; until then it is to be made from
 *     {@code last}
 * @param last the snapshot last taken of it or restored to it; null stands for the empty disk
 * @param checkpoints whether each step that changes it gets a checkpoint
 * @param note why the latest step got none
 * @param bytes as last measured
 */
public record SandboxDisk(
    DiskId id,
    boolean made,
    @Nullable SnapshotId last,
    @Nullable WorkspaceId workspace,
    boolean checkpoints,
    @Nullable String note,
    @Nullable Long bytes) {}
