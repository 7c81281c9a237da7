package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for an {@link Invitation}. */
public record InvitationRequest(
    @Doc("read, write (default), admin or owner; no more than your own.") @Nullable Scope scope,
    @Doc("A member's name or id, for a link that sets their password anew. Needs the scope owner.")
        @Nullable String member) {}
