package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** What became of a batch of log entries. */
public record Ingested(int accepted, @Doc("Those beyond the rate limit.") int dropped) {}
