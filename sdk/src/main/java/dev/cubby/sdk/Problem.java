package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** The body of every failure, on every front. */
public record Problem(
    @Doc("What kind of failure this is.") ErrorCode code,
    @Doc("What failed, and why.") String message,
    @Doc("What to do now.") String next) {}
