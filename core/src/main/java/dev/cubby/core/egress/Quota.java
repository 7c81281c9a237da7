package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Counts what each sandbox holds of one resource. */
final class Quota {
  /** What a sandbox can take even when others have used up the total. */
  static final int ASSURED = 8;

  private final int each;
  private final int total;
  private final Map<SandboxId, Integer> held = new HashMap<>();
  private int heldByAll;

  Quota(int each, int total) {
    this.each = each;
    this.total = total;
  }

  synchronized boolean tryTake(SandboxId sandbox) {
    int count = held.getOrDefault(sandbox, 0);
    if (count >= each || (count >= ASSURED && heldByAll >= total)) {
      return false;
    }
    held.put(sandbox, count + 1);
    heldByAll++;
    return true;
  }

  synchronized boolean take(SandboxId sandbox, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!tryTake(sandbox)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }

  synchronized void giveBack(SandboxId sandbox) {
    held.computeIfPresent(sandbox, (key, count) -> count == 1 ? null : count - 1);
    heldByAll--;
    notifyAll();
  }
}
