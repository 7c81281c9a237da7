package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries of the audit log, newest first. */
public record AuditPage(
    List<AuditEntry> entries, @Doc("Pass it to get older ones.") @Nullable String cursor) {}
