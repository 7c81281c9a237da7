package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Log entries. */
public record LogPage(
    @Doc("Pass it to the same call to go on: to older entries, or in a tail to newer ones.")
        @Nullable String cursor,
    List<LogEntry> entries) {}
