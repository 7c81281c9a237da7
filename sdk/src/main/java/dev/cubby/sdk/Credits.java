package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a project has used and may use. A credit is one minute of a ready sandbox of size 1. */
public record Credits(
    String project,
    @Doc("Absent if it is unlimited.") @Nullable Double balance,
    @Doc("Since the project was made.") double used,
    @Doc("What its ready sandboxes use in a minute.") double perMinute,
    @Doc("While it has run out: when its sandboxes expire, unless it gets more.")
        @Nullable Instant recoverBy,
    @Doc("Its sandboxes that are queued, starting, ready or frozen.") int active,
    @Doc("The cap on those, if any.") @Nullable Integer maxActive) {}
