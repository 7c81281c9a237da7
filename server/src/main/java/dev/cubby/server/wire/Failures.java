package dev.cubby.server.wire;

import dev.cubby.core.call.Outages;
import dev.cubby.core.id.Ids;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns anything thrown into what a caller may see. */
public final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  /** A fault of Cubby's own goes to the log, and the caller gets only a mark to find it by. */
  public static Problem describe(Throwable failure) {
    if (failure instanceof CubbyException known) {
      return known.problem();
    }
    Optional<Problem> outage = Outages.explain(failure);
    if (outage.isPresent()) {
      LOG.warn("A call failed for want of the database: {}", String.valueOf(failure.getCause()));
      return outage.get();
    }
    String mark = Ids.randomText(8);
    LOG.error("Fault {}", mark, failure);
    return new Problem(
        ErrorCode.INTERNAL,
        "Cubby met a fault of its own, and the call may or may not have taken effect.",
        "Check the sandbox's status before you retry. The owner finds the cause in the server's log under %s."
            .formatted(mark));
  }
}
