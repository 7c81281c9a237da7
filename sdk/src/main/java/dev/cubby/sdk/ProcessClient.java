package dev.cubby.sdk;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls on one command. Its result and log stay readable after the sandbox has ended. */
public final class ProcessClient {
  private final Transport transport;
  private final Route route;

  ProcessClient(Transport transport, Route route) {
    this.transport = transport;
    this.route = route;
  }

  /** Returns once the command ends or {@code wait} is over, with its output's head and tail. */
  public ExecResult await(Duration wait) {
    return transport.get(route.with("waitSec", wait), wait, ExecResult.class);
  }

  /** As {@link #await(Duration)}, with only the last bytes of each stream. */
  public ExecResult await(Duration wait, int tailBytes) {
    return transport.get(
        route.with("waitSec", wait).with("tailBytes", tailBytes), wait, ExecResult.class);
  }

  /** One page of the log as clean text, waiting up to {@code wait} if there is nothing new. */
  public OutputPage output(@Nullable String cursor, Duration wait) {
    return transport.get(
        route.slash("output").with("cursor", cursor).with("waitSec", wait), wait, OutputPage.class);
  }

  /**
   * Hands the raw log to {@code output}, event by event. An exception from it ends the call.
   *
   * @param follow whether to go on until the command ends
   * @return the command's state at the end of the stream
   */
  public ExecResult stream(@Nullable String cursor, boolean follow, Consumer<OutputEvent> output) {
    OutputStreams log = new OutputStreams(transport, route.slash("stream").with("follow", follow));
    return requireNonNull(log.read(cursor, output, event -> event.result() != null).result());
  }

  public ExecResult input(ProcessInputRequest request) {
    return transport.post(route.slash("input"), request, ExecResult.class);
  }

  /** Ends the command and all that it started. Safe to repeat. */
  public ExecResult stop() {
    return transport.deleteAgainIfLost(route, ExecResult.class);
  }

  /** Says what {@link #stop} would end. */
  public ExecResult stopDryRun() {
    return transport.delete(route.with("dryRun", true), ExecResult.class);
  }
}
