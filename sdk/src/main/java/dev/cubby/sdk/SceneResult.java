package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** What JavaScript in a previewed page gave. */
public record SceneResult(
    @Doc(
            "Any JSON, up to 30,000 characters of it; absent for undefined and null, and after an"
                + " error.")
        @Nullable Object value,
    @Doc("What it threw.") @Nullable String error,
    @Doc("The page that ran it.") String url) {}
