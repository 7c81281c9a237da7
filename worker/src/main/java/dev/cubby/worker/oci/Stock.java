package dev.cubby.worker.oci;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Things that are slow to make, made ahead on one background thread. Each is handed out once. */
final class Stock<T extends Closeable> implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Stock.class);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final int MAX_DOUBLINGS = 8;

  /** Makes one thing. */
  interface Maker<T> {
    T make() throws IOException;
  }

  private final int size;
  private final Duration rest;
  private final Maker<T> maker;
  private final Thread thread;
  private final List<T> ready = new ArrayList<>();
  private long restUntilNanos = System.nanoTime();
  private boolean closed;

  /**
   * Makes nothing until {@link #start}.
   *
   * @param rest how long after a thing is taken no other is begun, leaving the CPU to the taker
   */
  Stock(String name, int size, Duration rest, Maker<T> maker) {
    this.size = size;
    this.rest = rest;
    this.maker = maker;
    this.thread = Thread.ofPlatform().name(name).daemon().unstarted(this::fill);
  }

  /** Safe to repeat. */
  synchronized void start() {
    if (!closed && thread.getState() == Thread.State.NEW) {
      restFor(rest);
      thread.start();
    }
  }

  /** The oldest thing that fits, which is now the caller's to close. */
  synchronized Optional<T> take(Predicate<T> fits) {
    Optional<T> taken = ready.stream().filter(fits).findFirst();
    if (taken.isPresent()) {
      ready.remove(taken.get());
      restFor(rest);
    }
    return taken;
  }

  /** Closes the things that will never be taken, so that others are made in their place. */
  void discard(Predicate<T> stale) throws IOException {
    for (Optional<T> next = take(stale); next.isPresent(); next = take(stale)) {
      next.get().close();
    }
  }

  /** Waits for the thing being made, then closes all that were not taken. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    discard(thing -> true);
  }

  private void fill() {
    int failures = 0;
    while (awaitNeed()) {
      try {
        add(maker.make());
        failures = 0;
      } catch (IOException | RuntimeException e) {
        Duration pause = FIRST_RETRY.multipliedBy(1L << Math.min(failures++, MAX_DOUBLINGS));
        LOG.warn(
            "Could not fill the {}; next try in {} s.", thread.getName(), pause.toSeconds(), e);
        restFor(pause);
      }
    }
  }

  private synchronized boolean awaitNeed() {
    try {
      while (!closed) {
        long restLeft = restUntilNanos - System.nanoTime();
        if (ready.size() >= size) {
          wait();
        } else if (restLeft > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, restLeft);
        } else {
          return true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }

  private synchronized void add(T thing) {
    ready.add(thing);
  }

  private synchronized void restFor(Duration time) {
    restUntilNanos = System.nanoTime() + time.toNanos();
    notifyAll();
  }
}
