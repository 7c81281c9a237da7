package dev.cubby.sdk;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A message in the owner's inbox. */
public record Feedback(
    String feedbackId,
    String message,
    String from,
    String project,
    @Nullable String sandboxId,
    Instant createdAt) {}
