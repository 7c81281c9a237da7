package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks to run JavaScript in the preview page that a person has open. */
public record SceneRequest(
    @Doc(
            "An expression such as document.title, or statements that return a value; await works."
                + " At most 100,000 characters.")
        String js,
    @Doc("Seconds to wait for the value (default 45). The code is not stopped after that.")
        @Nullable Double waitSec) {}
