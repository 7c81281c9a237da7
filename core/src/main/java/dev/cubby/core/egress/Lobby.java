package dev.cubby.core.egress;

import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The connections that are not yet counted against a sandbox. A guest greets at once, so when the
 * lobby is full it is the longest silent that must go, and a flood of idle ones shuts nobody out.
 */
final class Lobby {
  static final int SEATS = 512;

  /** Spares honest guests who arrive in a burst, faster than they can be heard. */
  private static final Duration GRACE = Duration.ofMillis(100);

  private final Set<SocketChannel> seated = new HashSet<>();
  private final SequencedMap<SocketChannel, Long> silentSinceNanos = new LinkedHashMap<>();

  synchronized void enter(SocketChannel guest) throws InterruptedException {
    while (seated.size() >= SEATS) {
      Map.Entry<SocketChannel, Long> longest = silentSinceNanos.firstEntry();
      long silentNanos = longest == null ? 0 : System.nanoTime() - longest.getValue();
      if (longest != null && silentNanos >= GRACE.toNanos()) {
        Wire.close(longest.getKey());
        leave(longest.getKey());
      } else {
        TimeUnit.NANOSECONDS.timedWait(this, GRACE.toNanos() - silentNanos);
      }
    }
    seated.add(guest);
  }

  /** Only now does its silence count: on a busy server, a greeting may long lie unread. */
  synchronized void foundSilent(SocketChannel guest) {
    silentSinceNanos.put(guest, System.nanoTime());
  }

  synchronized void heard(SocketChannel guest) {
    silentSinceNanos.remove(guest);
  }

  /** Safe to repeat. */
  synchronized void leave(SocketChannel guest) {
    silentSinceNanos.remove(guest);
    seated.remove(guest);
    notifyAll();
  }
}
