package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A named disk that outlives its sandboxes. */
public record Workspace(
    String id,
    @Nullable String name,
    @Doc(
            "active: a sandbox has it. retained: its files wait for the next. archived: they are"
                + " compressed, until the owner restores them.")
        Status status,
    @Doc("Why the last archiving or restoring failed, or what its archive left out.")
        @Nullable String statusReason,
    @Doc("The sandbox that has it, while it is active.") @Nullable String sandboxId,
    @Doc("The image under its files, once a sandbox has run in it.") @Nullable String image,
    @Doc("The size of its files as last measured, or of its archive.") @Nullable Long bytes,
    Instant createdAt,
    @Doc("When it will be archived, unless a sandbox uses it first.")
        @Nullable Instant retainedUntil) {
  /** Where a workspace's files are. */
  public enum Status {
    ACTIVE,
    RETAINED,
    ARCHIVING,
    ARCHIVED,
    RESTORING
  }
}
