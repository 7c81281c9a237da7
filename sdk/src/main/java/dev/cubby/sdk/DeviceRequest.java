package dev.cubby.sdk;

import org.jspecify.annotations.Nullable;

/** Registers a device, or changes its address. */
public record DeviceRequest(
    @Doc("Its id: up to 40 letters, digits and hyphens.") String name,
    @Doc("The host:port at which the server reaches its adb daemon. The default port is 5555.")
        String address,
    @Doc("Only android, the default.") @Nullable String platform) {}
