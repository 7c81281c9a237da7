package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** Asks to use a sandbox's mouse and keyboard. */
public record ScreenInputRequest(
    @Doc("1 to 50, done in order, with at most 2,000 characters to type and 15 s of waits in all.")
        List<Action> actions) {}
