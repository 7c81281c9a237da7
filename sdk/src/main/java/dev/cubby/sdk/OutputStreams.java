package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Reads a streamed log. After a broken connection it goes on from the last event that it had. */
record OutputStreams(Transport transport, Route route) {
  /** Returns the event that {@code isLast}. */
  OutputEvent read(
      @Nullable String cursor, Consumer<OutputEvent> output, Predicate<OutputEvent> isLast) {
    String at = cursor;
    Retries retries = transport.retries();
    while (true) {
      try (var lines =
          new BufferedReader(
              new InputStreamReader(transport.download(route.with("cursor", at)), UTF_8))) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          retries = transport.retries();
          if (!line.isBlank()) {
            OutputEvent event = parse(line);
            if (isLast.test(event)) {
              return event;
            }
            at = event.cursor();
            output.accept(event);
          }
        }
        throw new EOFException("the log ended early");
      } catch (IOException e) {
        retries.pauseOrThrow(transport.failures().connection(e));
      }
    }
  }

  private OutputEvent parse(String line) {
    try {
      return Results.read(line, OutputEvent.class);
    } catch (JacksonException e) {
      throw transport.failures().foreign(200, e);
    }
  }
}
