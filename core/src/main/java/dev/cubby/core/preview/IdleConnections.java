package dev.cubby.core.preview;

import dev.cubby.core.http.Peer;
import dev.cubby.core.service.Dialer;
import dev.cubby.core.service.Place;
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

  synchronized Optional<Line> take(Place place) {
    Deque<Idle> lines = idle.get(place);
    return Optional.ofNullable(lines == null ? null : lines.pollFirst()).map(Idle::line);
  }

  /** False if there are enough. */
  synchronized boolean offer(Line line) {
    Deque<Idle> lines = idle.computeIfAbsent(line.place(), _ -> new ArrayDeque<>());
    return lines.size() < MAX_PER_PLACE && lines.offerFirst(new Idle(line, System.nanoTime()));
  }

  synchronized void closeOld() {
    long now = System.nanoTime();
    for (Deque<Idle> lines : idle.values()) {
      while (!lines.isEmpty() && now - lines.getLast().since() > KEEP_NANOS) {
        lines.removeLast().line().app().close();
      }
    }
    idle.values().removeIf(Deque::isEmpty);
  }
}
