package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for a raw TCP mapping from the server to a port in a sandbox. */
public record ExposeRequest(
    @Doc(
            "The TCP port in the sandbox, 1 to 65535. Its server may be bound to 127.0.0.1, ::1 or"
                + " 0.0.0.0.")
        int sandboxPort,
    @Doc(
            "The IP address to listen on (default 127.0.0.1). Any but loopback needs the owner's"
                + " setting expose.beyond-loopback.")
        @Nullable String host,
    @Doc("The port to listen on, 1024 to 65535. Default: a free one.")
        @Nullable Integer hostPort) {}
