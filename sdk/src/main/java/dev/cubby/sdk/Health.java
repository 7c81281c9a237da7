package dev.cubby.sdk;

import org.jspecify.annotations.Nullable;

/** Whether the server can start sandboxes. */
public record Health(boolean ready, @Doc("Why not.") @Nullable Problem problem) {}
