package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A saved checkpoint. */
public record SaveResult(
    @Doc("Its id, for diff, rewind and fork.") String checkpoint,
    @Nullable String name,
    @Doc("False while its files are still being copied; what changes meanwhile may get into it.")
        boolean ready,
    @Nullable String stepId) {}
