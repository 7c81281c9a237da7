package dev.cubby.sdk;

import java.time.Duration;
import java.util.function.Consumer;

/** The calls on one execution. Its result and output stay readable after the sandbox has ended. */
public final class ExecutionClient {
  private static final Duration LONG_WAIT = Duration.ofSeconds(45);

  private final Transport transport;
  private final Route route;

  ExecutionClient(Transport transport, Route route) {
    this.transport = transport;
    this.route = route;
  }

  public Execution get() {
    return await(Duration.ZERO);
  }

  /** Returns once it has ended or {@code wait} is over. */
  public Execution await(Duration wait) {
    return transport.get(route.with("waitSec", wait), wait, Execution.class);
  }

  /** Returns once it has ended, however long that takes. */
  public Execution await() {
    Execution execution;
    do {
      execution = await(LONG_WAIT);
    } while (!execution.hasEnded());
    return execution;
  }

  /**
   * Hands its output to {@code output} as it is written, from the first byte, and returns once it
   * has ended. An exception from {@code output} ends the call, and not the execution.
   */
  public Execution stream(Consumer<OutputEvent> output) {
    new OutputStreams(transport, route.slash("stream"))
        .read(null, output, event -> event.execution() != null);
    return get();
  }

  /** Ends it, and with {@code terminateOnAbort} its sandbox too. Safe to repeat. */
  public Execution cancel() {
    return transport.deleteAgainIfLost(route, Execution.class);
  }

  /** Says what {@link #cancel} would end. */
  public Execution cancelDryRun() {
    return transport.deleteAgainIfLost(route.with("dryRun", true), Execution.class);
  }
}
