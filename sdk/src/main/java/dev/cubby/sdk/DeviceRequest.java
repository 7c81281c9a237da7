package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Registers a device, or changes its address. */
public record DeviceRequest(
    @Doc("Up to 40 letters, digits and hyphens.") String deviceId,
    @Doc("The host:port at which the server reaches its adb daemon. The default port is 5555.")
        String address,
    @Doc("Only android, the default.") @Nullable String platform) {}
