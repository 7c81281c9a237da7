package dev.cubby.sdk;

import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The calls on one sandbox's code interpreter. */
public final class CodeClient {
  private static final Duration LONG_WAIT = Duration.ofSeconds(45);

  private final Transport transport;
  private final Route sandbox;

  CodeClient(Transport transport, Route sandbox) {
    this.transport = transport;
    this.sandbox = sandbox;
  }

  /** Runs Python. */
  public Cell run(String code) {
    return run(CellRequest.of(code));
  }

  /** Returns once the cell has ended, however long that takes. An error is a normal result. */
  public Cell run(CellRequest request) {
    Cell cell = submit(request);
    while (cell.stillRunning()) {
      cell = await(cell.execId(), LONG_WAIT);
    }
    return cell;
  }

  /** Returns once the cell has ended or the request's wait is over. */
  public Cell submit(CellRequest request) {
    // A kernel's start may come on top of a short wait.
    double wait =
        Math.max(Objects.requireNonNullElse(request.waitSec(), 0.0), Durations.seconds(LONG_WAIT));
    return transport.post(sandbox.slash("cells"), request, wait, Cell.class);
  }

  public Cell await(String execId, Duration wait) {
    return transport.get(
        sandbox.slash("cells").id("cell", execId).with("waitSec", wait), wait, Cell.class);
  }

  public List<CodeContext> contexts() {
    return transport.get(sandbox.slash("contexts"), CodeContextList.class).contexts();
  }

  /** Ends a context's kernel, and with it its variables. */
  public Removal deleteContext(String context) {
    return transport.delete(sandbox.slash("contexts").id("context", context), Removal.class);
  }

  /** Says what {@link #deleteContext} would lose. */
  public Removal deleteContextDryRun(String context) {
    return transport.delete(
        sandbox.slash("contexts").id("context", context).with("dryRun", true), Removal.class);
  }
}
