package dev.cubby.core.project;

import dev.cubby.core.id.ProjectId;
import org.jspecify.annotations.Nullable;

/**
 * Something for the audit log.
 *
 * @param project null if it concerns no one project
 * @param actorId that of a key, membership, grant or member
 */
public record Deed(
    @Nullable ProjectId project,
    String actor,
    @Nullable String actorId,
    String action,
    @Nullable String subject,
    @Nullable String detail) {

  public static Deed of(
      Caller caller, String action, @Nullable String subject, @Nullable String detail) {
    return new Deed(caller.project(), caller.name(), caller.key(), action, subject, detail);
  }

  public Deed in(ProjectId other) {
    return new Deed(other, actor, actorId, action, subject, detail);
  }
}
