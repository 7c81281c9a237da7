package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/**
 * A text frame of the attach WebSocket; each sets one field.
 *
 * <p>The client's first frame is an {@link ExecRequest} instead. After it, a binary frame from the
 * client is standard input, and one from the server is a byte (1 for stdout, 2 for stderr) followed
 * by output. The server closes after {@code result} or {@code problem}.
 */
public record AttachMessage(
    @Doc("From the client: the terminal's new size.") @Nullable TerminalSize resize,
    @Doc("From the client: standard input has ended.") @Nullable Boolean closeStdin,
    @Doc("From the server, first: the command has started.") @Nullable String execId,
    @Doc("From the server, last: how it ended, without its output.") @Nullable ExecResult result,
    @Doc("From the server, last: why it could not go on.") @Nullable Problem problem) {}
