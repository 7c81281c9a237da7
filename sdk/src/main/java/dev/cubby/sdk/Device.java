package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** An Android phone or emulator that the owner lends to sandboxes. */
public record Device(
    String deviceId,
    String platform,
    @Doc("What adb calls it in the sandbox that has it.") String serial,
    @Doc("The sandbox that has it.") @Nullable String leasedBy,
    @Doc("Where the server reaches it; shown to the owner.") @Nullable String address) {}
