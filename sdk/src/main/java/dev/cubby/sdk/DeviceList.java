package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Devices, by id. */
public record DeviceList(
    List<Device> devices,
    @Doc("What came of the call, and what to do next.") @Nullable String message) {}
