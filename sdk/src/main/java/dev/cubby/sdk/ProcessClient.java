package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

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
    Route stream = route.slash("stream").with("cursor", cursor).with("follow", follow);
    try (var lines = new BufferedReader(new InputStreamReader(transport.download(stream), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.isBlank()) {
          continue;
        }
        OutputEvent event = Json.MAPPER.readValue(line, OutputEvent.class);
        if (event.stream() != null) {
          output.accept(event);
        }
        if (event.result() != null) {
          return event.result();
        }
      }
      throw new EOFException("the log ended early");
    } catch (IOException e) {
      throw transport.failures().connection(e);
    } catch (JacksonException e) {
      throw transport.failures().foreign(200, e);
    }
  }

  public ExecResult input(InputRequest request) {
    return transport.post(route.slash("input"), request, ExecResult.class);
  }

  /** Ends the command and all that it started. Safe to repeat. */
  public ExecResult stop() {
    return transport.delete(route, ExecResult.class);
  }

  /** Says what {@link #stop} would end. */
  public ExecResult stopDryRun() {
    return transport.delete(route.with("dryRun", true), ExecResult.class);
  }
}
