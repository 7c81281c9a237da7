package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Which entries of the audit log are wanted. Every field may be left out. */
public record AuditQuery(
    @Doc("Only actions that begin with this, such as secret or sandbox.stop.")
        @Nullable String action,
    @Doc("For an owner: those of every project.") @Nullable Boolean all,
    @Doc("The cursor that the page before returned.") @Nullable String cursor) {
  public static final AuditQuery OWN = new AuditQuery(null, null, null);
}
