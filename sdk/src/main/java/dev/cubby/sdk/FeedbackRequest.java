package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A message to the server's owner. */
public record FeedbackRequest(
    @Doc("What went wrong or is missing; at most 4,000 characters, and no secrets.") String message,
    @Doc("The id or name of the sandbox that it is about.") @Nullable String sandboxId) {}
