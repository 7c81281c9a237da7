package dev.cubby.sdk;

import java.util.List;

/** A project's named snapshots, newest first. */
public record SnapshotList(List<Snapshot> snapshots) {}
