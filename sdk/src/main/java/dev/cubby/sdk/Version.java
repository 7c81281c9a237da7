package dev.cubby.sdk;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A snapshot with a start command, which other sandboxes run as a service. */
public record Version(
    String service,
    String label,
    @Doc("The name of its snapshot. Deleting that deletes the version.") String snapshot,
    int port,
    String cmd,
    @Nullable String gitSha,
    Instant createdAt) {}
