package dev.cubby.sdk;

import org.jspecify.annotations.Nullable;

/** A failure that the caller can act on. Its cause is for the log, never for the caller. */
public final class CubbyException extends RuntimeException {
  private final ErrorCode code;
  private final String next;

  public CubbyException(ErrorCode code, String message, String next) {
    this(code, message, next, null);
  }

  public CubbyException(ErrorCode code, String message, String next, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.next = next;
  }

  public CubbyException(Problem problem) {
    this(problem.code(), problem.message(), problem.next());
  }

  public static CubbyException invalid(String message, String next) {
    return new CubbyException(ErrorCode.INVALID, message, next);
  }

  public static CubbyException notFound(String message, String next) {
    return new CubbyException(ErrorCode.NOT_FOUND, message, next);
  }

  public ErrorCode code() {
    return code;
  }

  public String next() {
    return next;
  }

  public Problem problem() {
    return new Problem(code, String.valueOf(getMessage()), next);
  }
}
