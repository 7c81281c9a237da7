package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for copies of a sandbox. */
public record ForkRequest(
    @Doc("A checkpoint's id, a snapshot's name or a stepId. Default: the disk as it is now.")
        @Nullable String checkpoint,
    @Doc("How many sandboxes to start (default 1).") @Nullable Integer count,
    @Doc(
            "Names them NAME, or NAME-1, NAME-2 and so on. A repeated call then returns the same"
                + " ones.")
        @Nullable String name,
    @Doc("Seconds to wait for them to be ready (default 45).") @Nullable Double waitSec) {}
