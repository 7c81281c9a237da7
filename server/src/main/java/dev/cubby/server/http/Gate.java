package dev.cubby.server.http;

import dev.cubby.core.call.Budget;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.server.wire.Failures;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** What every request passes before a front sees it. */
final class Gate extends Handler.Abstract {
  /** A sandbox's name may hold / or %. Routes split the raw path, and none leads to a host file. */
  private static final UriCompliance PATHS =
      UriCompliance.DEFAULT.with(
          "names",
          UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
          UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
          UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS);

  private final Origins origins;
  private final int maxCalls;
  private final Semaphore calls;
  private final Budget bodies;
  private final List<Front> fronts;

  Gate(Settings settings, List<Front> fronts) {
    this.origins = new Origins(settings);
    this.maxCalls = settings.get(Settings.CALLS);
    this.calls = new Semaphore(maxCalls);
    this.bodies = new Budget("large requests", settings);
    this.fronts = fronts;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    Exchange exchange = new Exchange(request, response, callback, bodies.share());
    // Files and output come from sandboxes; no browser may run them or keep them.
    response.getHeaders().put("X-Content-Type-Options", "nosniff").put("Cache-Control", "no-store");
    // A call may wait in silence for longer than a connection may idle.
    request.addIdleTimeoutListener(_ -> false);
    if (!calls.tryAcquire()) {
      exchange.fail(
          new Problem(
              ErrorCode.NO_CAPACITY,
              "The server is handling its limit of %d calls.".formatted(maxCalls),
              "Retry in a moment."));
      return true;
    }
    try {
      dispatch(exchange);
    } catch (IOException e) {
      exchange.fail(
          new Problem(
              ErrorCode.INVALID,
              "The connection ended or stalled before the transfer was whole.",
              "Send the request again."));
    } catch (RuntimeException e) {
      exchange.fail(Failures.describe(e));
    } finally {
      exchange.memory().close();
      calls.release();
    }
    return true;
  }

  private void dispatch(Exchange exchange) throws IOException {
    for (UriCompliance.Violation flaw : exchange.request().getHttpURI().getViolations()) {
      if (!PATHS.allows(flaw)) {
        throw CubbyException.invalid(
            "The HTTP request was refused: %s.".formatted(flaw.getDescription()),
            "Correct its URL.");
      }
    }
    boolean anyPage = fronts.stream().anyMatch(front -> front.admitsAnyPage(exchange));
    origins.check(exchange.header("Host"), anyPage ? null : exchange.header("Origin"));
    for (Front front : fronts) {
      if (front.handle(exchange)) {
        return;
      }
    }
    throw CubbyException.notFound(
        "There is no route %s %s."
            .formatted(
                exchange.request().getMethod(),
                Texts.abbreviate(exchange.request().getHttpURI().getPath(), 200)),
        "The dashboard is at /, MCP is at /mcp, and /v1/openapi.json lists the REST routes.");
  }
}
