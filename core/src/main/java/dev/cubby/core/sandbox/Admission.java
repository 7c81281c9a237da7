package dev.cubby.core.sandbox;

import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Decides when there is room for a sandbox: first come, first served. */
public final class Admission {
  private static final String WAITING = "The machine is full; it starts when another sandbox ends.";

  private final Settings settings;

  Admission(Settings settings) {
    this.settings = settings;
  }

  /** Keeps every other admission, on any server, waiting until this transaction ends. */
  public static void lock(Sql db) {
    db.execute("UPDATE locks SET taken = taken + 1 WHERE name = 'admission'");
  }

  /**
   * Decides on a sandbox that has just joined the queue, under the {@link #lock}.
   *
   * @return it as {@code starting}, or still {@code queued}
   * @throws CubbyException {@code NO_CAPACITY} if the queue is full too, or its project is at its
   *     cap; {@code NO_CREDITS}
   */
  SandboxRow consider(Sql db, SandboxRow queued, Capacity capacity, Instant now) {
    CreditTable.requireAllowed(db, queued.project(), now);
    int ahead =
        db.select(
                "SELECT COUNT(*) - 1 FROM sandboxes WHERE status = 'QUEUED' AND NOT unplaced AND"
                    + " NOT "
                    + CreditTable.RUN_OUT)
            .one(Row::asInteger);
    if (ahead == 0 && fits(db, queued, capacity)) {
      return admit(db, queued, now);
    }
    if (ahead >= settings.get(Settings.QUEUE)) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "No capacity: the machine is full, and so is the queue of %d starts."
              .formatted(settings.get(Settings.QUEUE)),
          "Stop a sandbox that you no longer need, or retry later. The owner can raise"
              + " capacity.sandboxes and capacity.overcommit.");
    }
    SandboxTable.setReason(db, queued, WAITING);
    return SandboxTable.get(db, queued.id());
  }

  /** Starts a sandbox whether it fits or not, under the {@link #lock}. */
  static SandboxRow admit(Sql db, SandboxRow sandbox, Instant now) {
    return SandboxTable.move(db, sandbox, SandboxStatus.STARTING, null, now).orElseThrow();
  }

  /** Starts as many from the head of the queue as fit, and returns them. */
  List<SandboxRow> admitQueued(Sql db, Capacity capacity, Instant now) {
    lock(db);
    List<SandboxRow> admitted = new ArrayList<>();
    for (SandboxRow next : SandboxTable.queue(db)) {
      if (!fits(db, next, capacity)) {
        break;
      }
      SandboxTable.move(db, next, SandboxStatus.STARTING, null, now).ifPresent(admitted::add);
    }
    return admitted;
  }

  private boolean fits(Sql db, SandboxRow sandbox, Capacity capacity) {
    double memoryMiB = (capacity.memoryBytes() >> 20) * settings.get(Settings.OVERCOMMIT);
    return db.select(
            """
            SELECT COUNT(*) = 0 OR (COUNT(*) < ? AND SUM(memory_mib) <= ?)
            FROM sandboxes WHERE status IN ('STARTING', 'READY', 'FROZEN') OR (status = 'QUEUED' AND unplaced)
            """,
            settings.get(Settings.MAX_SANDBOXES),
            (long) memoryMiB - sandbox.resources().memoryMiB())
        .one(Row::asFlag);
  }
}
