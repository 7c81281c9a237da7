package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for the oldest report that is neither claimed nor acknowledged. */
public record ClaimRequest(
    @Doc("Only one that this conversation asked for.") @Nullable String conversation,
    @Doc("Only one of the sandbox with this id or name.") @Nullable String sandboxId,
    @Doc("Seconds until it can be claimed again, unless it is acknowledged (default 300).")
        @Nullable Double leaseSec,
    @Doc("Seconds to wait for one (default 0).") @Nullable Double waitSec) {}
