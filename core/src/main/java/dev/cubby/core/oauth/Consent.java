package dev.cubby.core.oauth;

import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** What an app asks for, as the consent page shows it. */
public record Consent(
    @Doc("What the app calls itself.") String app,
    @Doc("The host that published that name, if one did.") @Nullable String publisher,
    @Doc("The host or scheme that gets the code.") String returnsTo,
    @Doc("Whether that is a program on the person's own device.") boolean local,
    @Doc("The most that it can be given.") Scope scope,
    @Doc("The path for which its tokens would be good; / for all.") String resource,
    @Doc("Why it cannot be approved. Denying tells the app.") @Nullable String reason) {}
