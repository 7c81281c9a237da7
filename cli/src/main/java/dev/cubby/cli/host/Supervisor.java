package dev.cubby.cli.host;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Runs the children until this process gets a signal, or one of them proves unable to start. */
final class Supervisor {
  private static final Duration POLL = Duration.ofMillis(100);

  private final List<Child> children;
  private final BlockingQueue<RuntimeException> failures = new LinkedBlockingQueue<>(2);
  private final AtomicBoolean hasBeenReady = new AtomicBoolean();

  Supervisor(Child worker, Child server) {
    // The order of stopping: the server may need the worker to finish its calls.
    this.children = List.of(server, worker);
  }

  void start() {
    for (Child child : children) {
      Thread.ofPlatform().daemon().start(() -> watch(child));
    }
  }

  /** Has no deadline, since the first image build takes as long as the network makes it. */
  void awaitReady(BooleanSupplier isReady) throws InterruptedException {
    while (!isReady.getAsBoolean()) {
      RuntimeException failure = failures.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
      if (failure != null) {
        throw failure;
      }
    }
    hasBeenReady.set(true);
  }

  RuntimeException awaitFailure() throws InterruptedException {
    return failures.take();
  }

  void stop() throws IOException, InterruptedException {
    for (Child child : children) {
      child.stop();
    }
  }

  private void watch(Child child) {
    try {
      child.keepRunning(hasBeenReady::get);
    } catch (RuntimeException e) {
      failures.add(e);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
