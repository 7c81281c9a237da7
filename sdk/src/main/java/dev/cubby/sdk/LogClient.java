package dev.cubby.sdk;

import java.time.Duration;

/** The calls on a project's logs. */
public final class LogClient {
  private static final Route LOGS = Route.of("/v1/logs");

  private final Transport transport;

  LogClient(Transport transport) {
    this.transport = transport;
  }

  /** Newest first. */
  public LogPage search(LogQuery query) {
    return get("search", query);
  }

  /** One entry for each kind of error, the latest first. */
  public LogPage errors(LogQuery query) {
    return get("errors", query);
  }

  /** The latest entries, or those after the query's cursor; oldest first. */
  public LogPage tail(LogQuery query) {
    return get("tail", query);
  }

  /** The one call that a key of the scope {@code ingest} can make. */
  public Ingested ingest(LogBatch batch) {
    return transport.post(LOGS.slash("ingest"), batch, Ingested.class);
  }

  private LogPage get(String view, LogQuery query) {
    Double waitSec = query.waitSec();
    return transport.get(
        LOGS.slash(view)
            .with("sandboxId", query.sandboxId())
            .with("since", query.since())
            .with("query", query.query())
            .with("cursor", query.cursor())
            .with("waitSec", waitSec),
        Duration.ofSeconds(waitSec == null ? 0 : waitSec.longValue()),
        LogPage.class);
  }
}
