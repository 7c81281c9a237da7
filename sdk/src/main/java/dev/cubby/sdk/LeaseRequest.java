package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for a device. */
public record LeaseRequest(
    @Doc("The device. Default: to attach, any free one; to release, all that the sandbox has.")
        @Nullable String deviceId,
    @Doc("Only devices of this platform: android.") @Nullable String platform) {}
