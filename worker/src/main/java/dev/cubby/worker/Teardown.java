package dev.cubby.worker;

import dev.cubby.core.settings.Installation;

/** Ends all that an installation runs, and keeps its disks. */
public final class Teardown {
  private Teardown() {}

  @SuppressWarnings("DoNotCallSuggester")
  public static void run(Installation installation) {
    throw new UnsupportedOperationException("This build has no runtime.");
  }
}
