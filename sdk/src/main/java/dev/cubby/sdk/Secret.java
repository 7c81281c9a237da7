package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A secret of a project. No call returns its value. */
public record Secret(
    @Doc("The environment variable as which commands get it.") String name,
    @Doc("If it has any, sandboxes see a placeholder, and only requests to these get the value.")
        List<String> hosts,
    @Doc("False if the value is too short or ordinary to be hidden in output.") boolean masked,
    @Doc("For a sandbox: whether its commands get this secret.") @Nullable Boolean injected,
    Instant updatedAt,
    String updatedBy) {}
