package dev.cubby.core.log;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each shelf within the rate of entries, and counts what that leaves out. Errors have an
 * allowance of their own, so that chatter cannot crowd them out.
 */
final class Rates {
  private static final int BURST_SECONDS = 10;

  /** A longer entry counts as several. */
  private static final double ENTRY_BYTES = 512;

  private final double perSecond;
  private final InstantSource clock;
  private final Map<String, Allowance> allowances = new HashMap<>();

  /** Entries that were left out. */
  record Loss(Origin origin, long count) {}

  private final class Allowance {
    private double errors = burst();
    private double others = burst();
    private Instant filledAt = clock.instant();
    private @Nullable Loss loss;

    Allowance refill() {
      Instant now = clock.instant();
      double earned = Math.max(0, Duration.between(filledAt, now).toNanos()) / 1e9 * perSecond;
      errors = Math.min(burst(), errors + earned);
      others = Math.min(burst(), others + earned);
      filledAt = now;
      return this;
    }
  }

  Rates(int perSecond, InstantSource clock) {
    this.perSecond = perSecond;
    this.clock = clock;
  }

  /** Those of the drafts that there is allowance for. */
  synchronized List<Draft> admit(Origin origin, List<Draft> drafts) {
    Allowance left = of(origin);
    List<Draft> admitted = new ArrayList<>();
    for (Draft draft : drafts) {
      double cost = Math.ceil(draft.bytes() / ENTRY_BYTES);
      if (draft.isError() && left.errors >= 1) {
        left.errors -= cost;
        admitted.add(draft);
      } else if (!draft.isError() && left.others >= 1) {
        left.others -= cost;
        admitted.add(draft);
      }
    }
    lose(origin, (long) drafts.size() - admitted.size());
    return admitted;
  }

  /** How many more plain entries it would admit now. */
  synchronized long room(Origin origin) {
    return (long) Math.max(0, of(origin).others);
  }

  synchronized void lose(Origin origin, long count) {
    if (count > 0) {
      Allowance left = of(origin);
      left.loss = new Loss(origin, count + (left.loss == null ? 0 : left.loss.count()));
    }
  }

  /** Returns what was left out since the last call, and forgets the shelves that are at rest. */
  synchronized List<Loss> takeLosses() {
    List<Loss> losses = new ArrayList<>();
    for (Allowance left : allowances.values()) {
      if (left.loss != null) {
        losses.add(left.loss);
      }
      left.loss = null;
    }
    allowances.values().removeIf(left -> left.refill().errors >= burst() && left.others >= burst());
    return losses;
  }

  private Allowance of(Origin origin) {
    return allowances.computeIfAbsent(origin.shelf(), _ -> new Allowance()).refill();
  }

  private double burst() {
    return perSecond * BURST_SECONDS;
  }
}
