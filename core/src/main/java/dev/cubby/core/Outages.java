package dev.cubby.core;

import dev.cubby.core.store.Store;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.util.Optional;

/** Tells the failures that waiting may mend from faults of Cubby's own. */
public final class Outages {
  private Outages() {}

  /** A call has several transactions, and any of them may be the one that failed. */
  public static Optional<Problem> explain(Throwable failure) {
    return failure instanceof RuntimeException unchecked && Store.isAway(unchecked)
        ? Optional.of(
            new Problem(
                ErrorCode.UNAVAILABLE,
                "Cubby's database is locked or out of reach, and the call may or may not have taken"
                    + " effect.",
                "Wait a moment, and check whether it took effect before you repeat it. If this"
                    + " lasts, tell the owner."))
        : Optional.empty();
  }
}
