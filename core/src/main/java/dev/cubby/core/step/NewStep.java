package dev.cubby.core.step;

import org.jspecify.annotations.Nullable;

/**
 * A step to record.
 *
 * @param ok null while the outcome is open
 */
public record NewStep(
    Kind kind,
    String actor,
    String summary,
    @Nullable String note,
    @Nullable Boolean ok,
    boolean readOnly) {
  /** The actor of what Cubby does by itself. */
  public static final String CUBBY = "cubby";

  /** What a step did. */
  public enum Kind {
    START,
    EXEC,
    WRITE,
    EDIT,
    UPLOAD,
    MKDIR,
    MOVE,
    REMOVE,
    EXPORT,
    BUILD,
    FINISH,
    KILL,
    SAVE,
    REWIND,
    FORK,
    RENEW,
    EXPOSE,
    WIRE,
    SERVICE,
    DEVICE,
    SECRET,
    EGRESS,
    SCENE,
    SHOT,
    INPUT,
    CDP,
    CONTROL,
    TAKEOVER,
    REVIEW,
    ANSWER,
    FREEZE,
    PARK,
    WAKE,
    STOP;

    /** Whether it changes a sandbox's life or what it may reach, and so goes in the audit log. */
    boolean isAudited() {
      return switch (this) {
        case START, REWIND, RENEW, EXPOSE, SECRET, EGRESS, FREEZE, PARK, WAKE, STOP -> true;
        case EXEC,
            WRITE,
            EDIT,
            UPLOAD,
            MKDIR,
            MOVE,
            REMOVE,
            EXPORT,
            BUILD,
            FINISH,
            KILL,
            SAVE,
            FORK,
            WIRE,
            SERVICE,
            DEVICE,
            SCENE,
            SHOT,
            INPUT,
            CDP,
            CONTROL,
            TAKEOVER,
            REVIEW,
            ANSWER ->
            false;
      };
    }
  }

  /** Whether the disk after it is one of its own, rather than that of the step before. */
  boolean writes() {
    return switch (kind) {
      case START, WRITE, EDIT, UPLOAD, MKDIR, MOVE, REMOVE, BUILD, FINISH, SAVE, REWIND, FORK ->
          true;
      case EXEC, SHOT, INPUT, CDP, CONTROL -> !readOnly;
      case EXPORT,
          KILL,
          RENEW,
          EXPOSE,
          WIRE,
          SERVICE,
          DEVICE,
          SECRET,
          EGRESS,
          SCENE,
          TAKEOVER,
          REVIEW,
          ANSWER,
          FREEZE,
          PARK,
          WAKE,
          STOP ->
          false;
    };
  }

  public static NewStep done(Kind kind, String actor, String summary) {
    return new NewStep(kind, actor, summary, null, true, false);
  }

  public NewStep withNote(@Nullable String words) {
    return new NewStep(kind, actor, summary, words, ok, readOnly);
  }

  public static NewStep begun(Kind kind, String actor, String summary) {
    return new NewStep(kind, actor, summary, null, null, false);
  }
}
