package dev.cubby.core.process;

import dev.cubby.core.guest.Guest;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.OutputStreamName;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Watches for the port or the text by which a caller knows that a command is ready. */
final class Readiness {
  private static final int PAGE = 256 << 10;
  private static final int MAX_TEXT = 1000;
  private static final Duration TIME_TO_FAIL = Duration.ofSeconds(3);

  private final @Nullable Integer port;
  private final @Nullable String text;
  private final Map<OutputStreamName, String> carried = new EnumMap<>(OutputStreamName.class);
  private OutputCursor searched = OutputCursor.START;
  private boolean textSeen;
  private boolean alreadyOpen;
  private long lookedAtNanos;

  Readiness(ExecRequest request) {
    this.port = request.readyPort();
    this.text = Texts.label("readyLog", request.readyLog(), MAX_TEXT);
    if (port != null && (port < 1 || port > 65_535)) {
      throw CubbyException.invalid(
          "readyPort must be from 1 to 65535.", "Pass the port that the command listens on.");
    }
  }

  boolean isAsked() {
    return port != null || text != null;
  }

  boolean isMet(Store store, Guest guest, ProcessRow process) {
    for (OutputStreamName stream : OutputStreamName.values()) {
      search(store, process, stream);
    }
    return (text == null || textSeen) && (port == null || hasOpened(guest, port, process));
  }

  /** Call before the command starts, to tell its listener from an earlier one. */
  void lookBefore(Guest guest) {
    alreadyOpen = port != null && listens(guest, port);
    lookedAtNanos = System.nanoTime();
  }

  @Nullable String notice() {
    return alreadyOpen
        ? "Port %d was open before this command began, so an earlier process may be what answers there. List the processes to see."
            .formatted(port)
        : null;
  }

  /** A port that was open all along counts only once the command has had time to fail on it. */
  private boolean hasOpened(Guest guest, int number, ProcessRow process) {
    boolean open = listens(guest, number);
    alreadyOpen &= open;
    return open
        && (!alreadyOpen
            || (!process.drained() && System.nanoTime() - lookedAtNanos > TIME_TO_FAIL.toNanos()));
  }

  private void search(Store store, ProcessRow process, OutputStreamName stream) {
    while (text != null && !textSeen) {
      long from = searched.of(stream);
      Excerpt page = store.read(db -> Excerpt.page(db, process, stream, from, PAGE));
      if (page.end() == from) {
        return;
      }
      String window = carried.getOrDefault(stream, "") + page.text();
      textSeen = window.contains(text);
      carried.put(stream, window.substring(Math.max(0, window.length() - text.length())));
      searched = searched.with(stream, page.end());
    }
  }

  private static boolean listens(Guest guest, int port) {
    try (ByteChannel connection = guest.dial(port).orElse(null)) {
      return connection != null;
    } catch (IOException | CubbyException notAnswering) {
      return false;
    }
  }
}
