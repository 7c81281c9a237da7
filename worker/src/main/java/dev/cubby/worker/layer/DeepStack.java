package dev.cubby.worker.layer;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Lends a stack to work that recurses by folder: the longest path has 2,048 of them. */
public final class DeepStack {
  /** Work on a tree. It sees the mounts that its caller sees. */
  public interface Work<T> {
    T run() throws IOException;
  }

  private static final long BYTES = 64 << 20;

  private DeepStack() {}

  /** Passes an interrupt on, and returns only once the work has ended. */
  public static <T> T run(Work<T> work) throws IOException {
    FutureTask<T> task = new FutureTask<>(work::run);
    Thread thread = Thread.ofPlatform().name("tree").stackSize(BYTES).daemon().start(task);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get();
        } catch (InterruptedException e) {
          interrupted = true;
          thread.interrupt();
        }
      }
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case IOException failure -> throw failure;
        case RuntimeException failure -> throw failure;
        case null, default -> throw new IllegalStateException(e);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
