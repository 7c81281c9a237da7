package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for a checkpoint. */
public record SaveRequest(
    @Doc(
            "Makes it a snapshot that outlives the sandbox. At most 100 characters, unique in the"
                + " project.")
        @Nullable String name,
    @Doc(
            "Give the name to this earlier checkpoint (its id or a stepId), and not to the disk as"
                + " it is now.")
        @Nullable String checkpoint,
    @Doc(
            "Seconds to wait for the copy (default 45). After that the call returns and the copy"
                + " goes on.")
        @Nullable Double waitSec) {}
