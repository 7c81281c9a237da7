package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A snapshot with a start command, which other sandboxes run as a service. */
public record ServiceVersion(
    String service,
    String label,
    @Doc("The name of its snapshot. Deleting that deletes the version.") String snapshot,
    int port,
    String cmd,
    @Nullable String gitSha,
    Instant createdAt) {}
