package dev.cubby.server.e2b;

import dev.cubby.core.file.DiskQuota;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.wire.Failures;
import java.util.Map;
import org.eclipse.jetty.io.QuietException;

/**
 * A failure as E2B reports it. The SDKs choose their error class by the status, and in an RPC by
 * the code.
 */
final class Refusal extends RuntimeException {
  private static final int GONE = 502;

  private final int status;
  private final String code;

  /** {@code code} is one of Connect's, such as {@code already_exists}. */
  Refusal(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  /** For what E2B has and Cubby has not. */
  static Refusal absent(String message) {
    return new Refusal(501, "unimplemented", message + " docs/e2b.md lists what differs from E2B.");
  }

  /** The SDKs look for the words "was not found". */
  static Refusal gone() {
    return new Refusal(
        GONE, "unavailable", "The sandbox was not found: it has ended, or is paused");
  }

  static Refusal ofApi(RuntimeException failure) {
    return failure instanceof Refusal refusal ? refusal : of(Failures.describe(failure));
  }

  static Refusal ofSandbox(RuntimeException failure) {
    return switch (failure) {
      case CubbyException known when known.code() == ErrorCode.ENDED -> gone();
      case CubbyException known when DiskQuota.isFull(known) ->
          new Refusal(507, "resource_exhausted", known.problem().message() + " " + known.next());
      default -> ofApi(failure);
    };
  }

  void send(Exchange exchange) {
    send(exchange, status);
  }

  /**
   * As the answer to an RPC. That a sandbox is gone is not its daemon's to say, so that has no
   * code.
   */
  void sendAsRpc(Exchange exchange) {
    send(exchange, isGone() ? status : code);
  }

  Map<String, String> asRpcError() {
    return Map.of("code", code, "message", String.valueOf(getMessage()));
  }

  int status() {
    return status;
  }

  boolean isGone() {
    return status == GONE;
  }

  /** The body of an HTTP error. */
  Map<String, Object> asError() {
    return Map.of("code", status, "message", String.valueOf(getMessage()));
  }

  static Refusal of(Problem problem) {
    return new Refusal(
        problem.code() == ErrorCode.ENDED ? 404 : problem.code().httpStatus(),
        switch (problem.code()) {
          case INVALID, TOO_LARGE -> "invalid_argument";
          case UNAUTHENTICATED -> "unauthenticated";
          case FORBIDDEN -> "permission_denied";
          case NOT_FOUND, ENDED -> "not_found";
          case CONFLICT, BUSY, NO_CREDITS -> "failed_precondition";
          case NO_CAPACITY -> "resource_exhausted";
          case INTERNAL -> "internal";
          case UNAVAILABLE -> "unavailable";
        },
        problem.message() + " " + problem.next());
  }

  /** Once a response has begun, it is cut off, so that it cannot pass for whole. */
  private void send(Exchange exchange, Object shownCode) {
    if (exchange.response().isCommitted()) {
      exchange.callback().failed(new QuietException.Exception(getMessage()));
      return;
    }
    exchange.response().getHeaders().remove("Content-Length");
    exchange.response().getHeaders().remove("Content-Encoding");
    exchange.send(status, Map.of("code", shownCode, "message", String.valueOf(getMessage())));
  }
}
