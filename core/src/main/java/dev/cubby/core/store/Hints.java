package dev.cubby.core.store;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Wakes threads that wait for something in the store to change. A hint only makes a waiter look
 * sooner: it looks every second anyway, so one that is lost on its way from another server does no
 * harm. Subjects are told apart by their text.
 */
public final class Hints {
  private static final long RECHECK_NANOS = Duration.ofSeconds(1).toNanos();

  private final ConcurrentMap<String, List<Semaphore>> waiters = new ConcurrentHashMap<>();
  private final Peers peers;

  Hints(Peers peers) {
    this.peers = peers;
    peers.listen(this::changedHere);
  }

  /** Call after committing a change to {@code subject}. */
  public void changed(Object subject) {
    changedHere(subject);
    peers.tell(subject.toString());
  }

  /** For a change that only this server can see. */
  public void changedHere(Object subject) {
    waiters.getOrDefault(subject.toString(), List.of()).forEach(Semaphore::release);
  }

  /** Reads until the value is {@code done} or {@code patience} is over, and returns the last. */
  public <T> T await(Object subject, Duration patience, Supplier<T> read, Predicate<T> done) {
    long deadline = System.nanoTime() + patience.toNanos();
    Semaphore bell = new Semaphore(0);
    waiters.merge(
        subject.toString(),
        List.of(bell),
        (old, one) -> Stream.concat(old.stream(), one.stream()).toList());
    try {
      while (true) {
        T value = read.get();
        long left = deadline - System.nanoTime();
        if (done.test(value) || left <= 0) {
          return value;
        }
        if (bell.tryAcquire(Math.min(left, RECHECK_NANOS), TimeUnit.NANOSECONDS)) {
          bell.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The server is shutting down; the work goes on.",
          "Ask again once it is back.",
          e);
    } finally {
      waiters.computeIfPresent(
          subject.toString(),
          (_, old) ->
              old.size() == 1 ? null : old.stream().filter(other -> !other.equals(bell)).toList());
    }
  }
}
