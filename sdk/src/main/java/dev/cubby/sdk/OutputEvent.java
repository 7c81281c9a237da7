package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** One line of a streamed log: raw bytes, or, last of all, the result. */
@SuppressWarnings("ArrayRecordComponent") // Base64 on the wire; never compared.
public record OutputEvent(
    @Nullable OutputStreamName stream,
    @Doc("The bytes, exactly as written.") byte @Nullable [] data,
    @Doc("Bytes of this stream that were lost just before these.") @Nullable Long omittedBytes,
    @Doc("Pass this to resume after this event.") @Nullable String cursor,
    @Doc("The command's state when the stream ends, without its output.")
        @Nullable ExecResult result,
    @Doc("In place of result, on an execution's stream: the execution, without its output.")
        @Nullable Execution execution) {}
