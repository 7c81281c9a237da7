package dev.cubby.core.handover;

import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** All that a review's link tells whoever has it. */
public record SharedReview(
    Review.Status status,
    String what,
    Review.Subject open,
    @Doc("The running app, under a key that ends with the review.") @Nullable String appUrl,
    @Doc("Why there is nothing to try.") @Nullable String notice,
    @Doc("Why the screen is shown in place of the app.") @Nullable String whyScreen,
    String shareUrl,
    Instant expiresAt,
    @Doc("The member as whom an answer would be signed.") @Nullable String member,
    @Doc("Once it is answered: text to paste into the agent's conversation.")
        @Nullable String message,
    @Doc("Absent unless the agent has a supervisor.") @Nullable Resume resume) {}
