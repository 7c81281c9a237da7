package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** A member's approval of an app, which acts with OAuth tokens. */
public record Grant(
    String id,
    @Doc("What the app calls itself.") String app,
    @Doc("Where it received its code, which tells who is behind it.") String returnsTo,
    String member,
    Scope scope,
    @Doc("The path for which its tokens are good; / for all.") String resource,
    Instant createdAt,
    @Doc("When it last got a token.") Instant refreshedAt) {}
