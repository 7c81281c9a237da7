package dev.cubby.core.preview;

import dev.cubby.core.http.Peer;
import dev.cubby.core.service.Dialer;
import dev.cubby.core.service.Place;
import dev.cubby.core.settings.Settings;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Connections to apps that can take another request, kept for less time than any server keeps them.
 */
final class IdleConnections {
  private static final long KEEP_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int MAX_PER_PLACE = 64;

  private final Map<Place, Deque<Idle>> idle = new HashMap<>();
  private int room;

  /** A connection with the buffer through which its responses are copied. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Line(Place place, Peer app, SocketChannel channel, byte[] buffer) {
    private static final int BUFFER_BYTES = 64 << 10;

    static Line of(Dialer.Dialled dialled) {
      return new Line(
          dialled.place(), new Peer(dialled.channel()), dialled.channel(), new byte[BUFFER_BYTES]);
    }
  }

  private record Idle(Line line, long since) {}

  /** One for each MiB of heap, of which they then take a twelfth. */
  IdleConnections(Settings settings) {
    room = (int) Math.min(settings.get(Settings.SERVER_HEAP) >> 20, 100_000);
  }

  synchronized Optional<Line> take(Place place) {
    Deque<Idle> lines = idle.get(place);
    if (lines == null || lines.isEmpty()) {
      return Optional.empty();
    }
    room++;
    return Optional.of(lines.removeFirst().line());
  }

  /** False if there are enough. */
  synchronized boolean offer(Line line) {
    Deque<Idle> lines = idle.computeIfAbsent(line.place(), _ -> new ArrayDeque<>());
    if (room == 0 || lines.size() == MAX_PER_PLACE) {
      return false;
    }
    room--;
    lines.addFirst(new Idle(line, System.nanoTime()));
    return true;
  }

  synchronized void closeOld() {
    long now = System.nanoTime();
    for (Deque<Idle> lines : idle.values()) {
      while (!lines.isEmpty() && now - lines.getLast().since() > KEEP_NANOS) {
        lines.removeLast().line().app().close();
        room++;
      }
    }
    idle.values().removeIf(Deque::isEmpty);
  }
}
