package dev.cubby.sdk;

/** Why a call failed, chosen by what the caller should do next. */
public enum ErrorCode {
  /** Correct the request. */
  INVALID(400, 2),
  /** Send a valid API key. */
  UNAUTHENTICATED(401, 3),
  /** Use a key, user or address that is allowed to do this. */
  FORBIDDEN(403, 3),
  /** Check the id or path. Another project's ids also give this. */
  NOT_FOUND(404, 4),
  /** Look at the present state, then decide again. */
  CONFLICT(409, 5),
  /** The sandbox does one job at a time; retry when that one is done. */
  BUSY(409, 10),
  /** The sandbox has ended; start another. */
  ENDED(410, 6),
  /** Send or keep less. */
  TOO_LARGE(413, 7),
  /** Free something or wait, then retry. */
  NO_CAPACITY(429, 8),
  /** The project's balance has run out; ask the owner for more. */
  NO_CREDITS(402, 11),
  /** A fault in Cubby; the server's log has the cause. */
  INTERNAL(500, 12),
  /** A part of Cubby is not answering; retry shortly. */
  UNAVAILABLE(503, 9);

  private final int httpStatus;
  private final int exitCode;

  ErrorCode(int httpStatus, int exitCode) {
    this.httpStatus = httpStatus;
    this.exitCode = exitCode;
  }

  public int httpStatus() {
    return httpStatus;
  }

  public int exitCode() {
    return exitCode;
  }
}
