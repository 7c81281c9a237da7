package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A tenant, as one of its keys or members sees it. */
public record Project(
    String id,
    String name,
    @Doc("What the caller may do in it.") Scope scope,
    @Doc("While this is false, no sandbox starts.") boolean on,
    @Doc("Whether its previews open only for signed-in members, and through a review's link.")
        boolean membersOnlyPreviews,
    @Doc("The least isolation with which a sandbox starts in it.") Isolation minimumIsolation,
    @Doc("Where reviews and takeovers are announced. Needs the scope admin.")
        @Nullable String webhookUrl,
    @Doc("Why the last announcement did not arrive.") @Nullable String webhookProblem,
    @Doc("After turning it on: why sandboxes cannot start all the same.")
        @Nullable String notice) {}
