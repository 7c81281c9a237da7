package dev.cubby.core.project;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a call. The project comes from the credential alone.
 *
 * @param key the id of the key, with which its links end; absent when Cubby itself acts
 * @param session the hash of a member's session, or the id of the execution that holds a lent
 *     token, with which open connections end
 * @param conversation tells apart the agents that share a key, if the client said
 */
public record Caller(
    ProjectId project,
    String name,
    Scope scope,
    @Nullable String key,
    @Nullable String session,
    @Nullable String conversation) {

  /** A member's {@link #key} is the id of their membership, which begins with this. */
  public static final String MEMBERSHIP_PREFIX = "mbs";

  /** Likewise that of an app, which is the id of its grant. */
  public static final String GRANT_PREFIX = "grt";

  public Caller(ProjectId project, String name, Scope scope, @Nullable String conversation) {
    this(project, name, scope, null, conversation);
  }

  public Caller(
      ProjectId project,
      String name,
      Scope scope,
      @Nullable String key,
      @Nullable String conversation) {
    this(project, name, scope, key, null, conversation);
  }

  public boolean may(Scope needed) {
    return scope.compareTo(needed) >= 0;
  }

  /** Whether it is an agent that acts with a token lent for one prompt. */
  public boolean isLent() {
    return session != null && Ids.isValid(ProcessId.PREFIX, session);
  }

  public void require(Scope needed) {
    if (!may(needed) && isLent()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "An agent's token has the scope %s, and the call needs %s."
              .formatted(Json.name(scope), Json.name(needed)),
          "Ask a person to make this call.");
    }
    if (!may(needed) && key != null && Ids.isValid(MEMBERSHIP_PREFIX, key)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "You have the scope %s in this project, and this needs %s."
              .formatted(Json.name(scope), Json.name(needed)),
          "Ask an admin of the project or the owner to change that.");
    }
    if (!may(needed) && key != null && Ids.isValid(GRANT_PREFIX, key)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This app has the scope %s, and the call needs %s."
              .formatted(Json.name(scope), Json.name(needed)),
          "Ask the person to connect it again with that scope, if they have it themselves.");
    }
    if (!may(needed)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This key has the scope %s, and the call needs %s."
              .formatted(Json.name(scope), Json.name(needed)),
          "Ask the owner for another key: cubby key create NAME --scope " + Json.name(needed));
    }
  }

  public Caller inConversation(@Nullable String id) {
    return new Caller(
        project, name, scope, key, session, Texts.label("The conversation id", id, 200));
  }

  public Caller inSession(String hash) {
    return new Caller(project, name, scope, key, hash, conversation);
  }
}
