package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One thing that someone did. */
public record AuditEntry(
    String id,
    Instant at,
    @Doc("Absent for a sign-in, which belongs to no project.") @Nullable String project,
    @Doc("The name of a member, key or app, or cubby.") String actor,
    @Doc("The id of that key, membership or grant, where it is known.") @Nullable String actorId,
    @Doc("Such as session.begin, key.create, secret.set or sandbox.stop; more may be added.")
        String action,
    @Doc("What it was done to.") @Nullable String subject,
    @Nullable String detail) {}
