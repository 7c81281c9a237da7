package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks a person to take over a sandbox's screen, or goes on waiting for them. */
public record TakeoverRequest(
    @Doc("What the person should do, in their language; at most 4,000 characters.")
        @Nullable String note,
    @Doc("Read or wait for this earlier takeover, as after a lost reply, and ask for no new one.")
        @Nullable String takeoverId,
    @Doc("Seconds to wait for them to hand back (default 45). 0 returns takeoverUrl at once.")
        @Nullable Double waitSec) {}
