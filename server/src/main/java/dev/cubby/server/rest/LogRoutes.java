package dev.cubby.server.rest;

import dev.cubby.core.log.Journal;
import dev.cubby.core.log.LogReader;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Ingested;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogPage;
import dev.cubby.sdk.LogQuery;
import dev.cubby.server.http.Exchange;
import java.util.List;
import java.util.function.BiFunction;

/** The routes of logs. */
final class LogRoutes {
  static final String INGEST = "/v1/logs/ingest";

  private LogRoutes() {}

  static List<Route> of(LogReader reader, Journal journal) {
    return List.of(
        view("search", "searchLogs", "Find log entries, newest first.", reader::search),
        view(
            "errors",
            "listErrors",
            "List one entry for each kind of error, the latest first.",
            reader::errors),
        view(
            "tail",
            "tailLogs",
            "Read the latest entries, or those after a cursor; oldest first.",
            reader::tail),
        Route.of(
                "POST " + INGEST,
                "ingestLogs",
                "Add log entries. With a key of the scope ingest, which can do nothing else, pages"
                    + " of any origin may call it.")
            .access(Route.Access.ANY_KEY)
            .body(LogBatch.class)
            .returns(
                Ingested.class,
                call ->
                    journal.ingest(
                        call.caller(),
                        call.exchange().header("Origin") != null,
                        call.body(LogBatch.class))));
  }

  /**
   * Lets pages read the ingest route's answer. Returns whether this was only a browser asking for
   * leave.
   */
  static boolean answerBrowser(Exchange exchange) {
    exchange.response().getHeaders().put("Access-Control-Allow-Origin", "*");
    if (!exchange.request().getMethod().equals("OPTIONS")) {
      return false;
    }
    exchange.response().setStatus(204);
    exchange
        .response()
        .getHeaders()
        .put("Access-Control-Allow-Headers", "Authorization, Content-Type")
        .put("Access-Control-Max-Age", "7200");
    exchange.callback().succeeded();
    return true;
  }

  private static Route view(
      String path, String name, String summary, BiFunction<Caller, LogQuery, LogPage> read) {
    return Route.of("GET /v1/logs/" + path, name, summary)
        .query(LogQuery.class)
        .returns(LogPage.class, call -> read.apply(call.caller(), call.query(LogQuery.class)));
  }
}
