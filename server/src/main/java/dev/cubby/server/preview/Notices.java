package dev.cubby.server.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.service.Dialer;
import dev.cubby.sdk.Problem;
import dev.cubby.server.http.Page;
import dev.cubby.server.wire.Failures;
import java.io.IOException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.QuietException;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * What a preview shows in place of its app. Its reader may be a stranger, so it names no sandbox
 * and quotes no log.
 */
final class Notices {
  private Notices() {}

  private record Notice(int status, String title, String advice) {}

  static void send(Exception failure, boolean forPage, Response response, Callback callback) {
    if (response.isCommitted()) { // Cut off, so that it cannot pass for whole.
      callback.failed(new QuietException.Exception(String.valueOf(failure.getMessage())));
      return;
    }
    Notice notice = failure instanceof IOException ? noAnswer() : notice(failure);
    response.reset();
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
    if (forPage) {
      new Page(notice.status(), notice.title(), Page.html("<p>%s</p>", notice.advice()))
          .sendFramable(response, callback);
    } else {
      response.setStatus(notice.status());
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=utf-8");
      response.write(true, UTF_8.encode(notice.title() + ". " + notice.advice() + "\n"), callback);
    }
  }

  private static Notice notice(Exception failure) {
    if (failure.getCause() instanceof Dialer.NothingListens nothing) {
      return new Notice(
          502,
          "Nothing listens on port " + nothing.port(),
          "The sandbox is running, but its server has not started, has crashed, or uses another"
              + " port. Reload once it runs.");
    }
    Problem problem = Failures.describe(failure);
    return switch (problem.code()) {
      case NOT_FOUND ->
          new Notice(
              404,
              "No preview here",
              "This link is incomplete, or has been replaced by a new one. Ask for the present"
                  + " link, and open it exactly as given.");
      case ENDED ->
          new Notice(
              410, "This sandbox has ended", "Its preview will not come back. Ask for a new one.");
      case INVALID, TOO_LARGE, FORBIDDEN ->
          new Notice(problem.code().httpStatus(), "The request was refused", problem.message());
      case NO_CREDITS ->
          new Notice(
              402,
              "This sandbox is parked",
              "Its project has run out of credits. Tell whoever sent you the link.");
      case NO_CAPACITY ->
          new Notice(
              503,
              "This preview is busy",
              "It has too many requests open, or the machine has no room to wake it. Try again in a"
                  + " moment. For more requests, the owner can raise preview.connections.");
      case UNAUTHENTICATED, CONFLICT, BUSY, INTERNAL, UNAVAILABLE ->
          new Notice(
              503,
              "This sandbox is not answering",
              "It may still be waking. Try again in a moment.");
    };
  }

  private static Notice noAnswer() {
    return new Notice(
        502,
        "The app gave no answer",
        "It closed the connection, or does not speak plain HTTP on this port. Its logs may say"
            + " why.");
  }
}
