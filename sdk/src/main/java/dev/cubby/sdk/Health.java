package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Whether the server takes starts. */
public record Health(
    boolean ready,
    @Doc("Why not.") @Nullable Problem problem,
    @Doc("Present while an image is being built, or could not be. Starts that need it wait.")
        @Nullable String notice) {}
