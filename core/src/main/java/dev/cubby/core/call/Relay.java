package dev.cubby.core.call;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Lets a source that blocks be waited for with a limit. It reads one item ahead. */
public final class Relay<T> implements AutoCloseable {
  private final BlockingQueue<Supplier<T>> handed = new SynchronousQueue<>();
  private final Thread reader;

  /** The source must give up when it is interrupted or closed. It is read until it throws. */
  public Relay(Supplier<T> source) {
    reader = Thread.ofVirtual().name("relay").start(() -> read(source));
  }

  /** Empty if nothing came in time. Throws what the source did. */
  public Optional<T> next(Duration patience) {
    try {
      return Optional.ofNullable(handed.poll(patience.toNanos(), TimeUnit.NANOSECONDS))
          .map(Supplier::get);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(
          ErrorCode.UNAVAILABLE, "The server is shutting down.", "Ask again once it is back.", e);
    }
  }

  @Override
  public void close() {
    reader.interrupt();
  }

  private void read(Supplier<T> source) {
    try {
      try {
        while (true) {
          T item = source.get();
          handed.put(() -> item);
        }
      } catch (RuntimeException e) {
        handed.put(() -> {
          throw e;
        });
      }
    } catch (InterruptedException closed) {
      // Nobody wants the rest.
    }
  }
}
