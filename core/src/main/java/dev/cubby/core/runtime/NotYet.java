package dev.cubby.core.runtime;

/** Says that a start is under way, and is to be asked for again. Its message is a sentence. */
public final class NotYet extends RuntimeException {
  private final boolean placed;

  public NotYet(boolean placed, String reason) {
    super(reason, null, false, false);
    this.placed = placed;
  }

  /** False while it waits for room. Otherwise the runtime itself limits how long it takes. */
  public boolean isPlaced() {
    return placed;
  }
}
