package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for an empty workspace. */
public record WorkspaceRequest(
    @Doc("At most 100 characters. Repeating a workspace's name returns that workspace.")
        @Nullable String name) {}
