package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A command's state, with the head and tail of its output as clean text. */
public record ExecResult(
    ProcessStatus status,
    @Doc("Absent until it ends; 128 + n after signal n.") @Nullable Integer exitCode,
    boolean stillRunning,
    boolean timedOut,
    boolean outOfMemory,
    @Doc("With readyPort or readyLog: whether that was seen.") @Nullable Boolean ready,
    @Doc("For a call that starts a build: whether it came from the cache, so that nothing ran.")
        @Nullable Boolean reused,
    @Doc("What happened and what to do next, when that is not plain.") @Nullable String message,
    String execId,
    @Doc("The same as execId, for a background command.") @Nullable String bgId,
    String stepId,
    long durationMs,
    @Doc("Whether output was left out here. Read the log for the rest.") boolean truncated,
    long stdoutOmittedBytes,
    long stderrOmittedBytes,
    @Doc("Read the log from here to get only later output.") String cursor,
    String stdout,
    String stderr) {}
