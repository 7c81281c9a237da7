package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An API key. */
public record ApiKey(
    String id,
    String name,
    String project,
    Scope scope,
    Instant createdAt,
    @Doc("The key itself: shown once, when it is made.") @Nullable String secret) {}
