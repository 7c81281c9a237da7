package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Ends a takeover. */
public record HandBack(@Doc("For the agent; at most 4,000 characters.") @Nullable String message) {}
