package dev.cubby.core.runtime;

/** What runs sandboxes and keeps their disks, snapshots and images. */
public record Machine(
    SandboxRuntime runtime,
    Disks disks,
    Snapshots snapshots,
    SnapshotContents contents,
    Images images) {}
