package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** A person who can sign in to the dashboard. */
public record Member(
    String id,
    @Doc("What they sign in with. Steps show it.") String name,
    @Doc("What they may do in this project. An owner may do everything, in every project.")
        Scope scope,
    Instant createdAt) {}
