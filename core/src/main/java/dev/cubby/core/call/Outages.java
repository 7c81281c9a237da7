package dev.cubby.core.call;

import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the failures that waiting may mend from faults of Cubby's own. */
public final class Outages {
  private static final int MAX_CAUSES = 10;
  private static final Pattern FULL = Pattern.compile("No space left on device|\\[SQLITE_FULL]");

  private Outages() {}

  /** A call has several transactions, and any of them may be the one that failed. */
  public static Optional<Problem> explain(Throwable failure) {
    if (Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(each ->
            FULL.matcher(String.valueOf(each.getMessage())).find()
                && !(each instanceof CubbyException))) {
      return outage("The server's disk is full");
    }
    return failure instanceof RuntimeException unchecked && Store.isAway(unchecked)
        ? outage("Cubby's database is locked or out of reach")
        : Optional.empty();
  }

  private static Optional<Problem> outage(String cause) {
    return Optional.of(
        new Problem(
            ErrorCode.UNAVAILABLE,
            cause + ", and the call may or may not have taken effect.",
            "Wait a moment, and check whether it took effect before you repeat it. If this"
                + " lasts, tell the owner."));
  }
}
