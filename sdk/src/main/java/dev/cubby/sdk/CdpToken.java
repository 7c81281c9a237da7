package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** Leave for one connection to a sandbox's browser. */
public record CdpToken(
    @Doc(
            "The WebSocket URL, token included, for Playwright's connectOverCDP. Send the API key"
                + " that asked for it as an Authorization header too.")
        String url,
    String token,
    @Doc("Connect before this. A connection that is open lasts beyond it.") Instant expiresAt) {}
