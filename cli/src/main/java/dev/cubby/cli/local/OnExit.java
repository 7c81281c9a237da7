package dev.cubby.cli.local;

import java.util.concurrent.locks.LockSupport;

/** Clean-up that runs once: when closed, or when a signal such as Ctrl-C ends the program. */
public final class OnExit implements AutoCloseable {
  private final Runnable action;
  private final Thread hook = new Thread(this::runOnce, "clean-up");
  private boolean done;

  public OnExit(Runnable action) {
    this.action = action;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    runOnce();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      // What fails from here on only follows from the signal, and is not worth reporting.
      while (true) {
        LockSupport.park();
      }
    }
  }

  private synchronized void runOnce() {
    if (!done) {
      done = true;
      action.run();
    }
  }
}
