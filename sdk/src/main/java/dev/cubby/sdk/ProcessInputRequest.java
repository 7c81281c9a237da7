package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Feeds a running command. */
public record ProcessInputRequest(
    @Doc(value = "Text for its standard input. End a line with \\n.", verbatim = true)
        @Nullable String input,
    @Doc("End its standard input after that.") @Nullable Boolean close) {}
