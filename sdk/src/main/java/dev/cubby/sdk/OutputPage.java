package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** One page of a command's log, as clean text. */
public record OutputPage(
    ProcessStatus status,
    @Nullable Integer exitCode,
    @Doc("Whether more output is already there.") boolean more,
    @Doc("Pass this to read on.") String cursor,
    @Doc("Bytes skipped before this page because the log keeps only head and tail.")
        long omittedBytes,
    String stdout,
    String stderr) {}
