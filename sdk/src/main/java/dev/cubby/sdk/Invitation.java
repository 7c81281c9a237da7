package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A link that works once: to join a project, or to set a new password. */
public record Invitation(
    String id,
    String project,
    Scope scope,
    @Doc("Present if it sets this member's password anew.") @Nullable String member,
    String invitedBy,
    Instant expiresAt,
    @Doc("Only when it is made. Whoever opens it first gets in.") @Nullable String url) {}
