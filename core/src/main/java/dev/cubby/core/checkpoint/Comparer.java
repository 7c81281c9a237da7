package dev.cubby.core.checkpoint;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.PerSandbox;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.snapshot.SnapshotCollector;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.store.Store;
import dev.cubby.core.vault.Vault;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out which files each step changed, after its caller has moved on. */
public final class Comparer {
  private static final Logger LOG = LoggerFactory.getLogger(Comparer.class);

  private static final int PATHS_PER_STEP = 100;

  private final Store store;
  private final Vault vault;
  private final Differences differences;
  private final SnapshotCollector collector;
  private final PerSandbox turns;

  public Comparer(
      Context context, Machine machine, SnapshotKeeper keeper, SnapshotCollector collector) {

    this.store = context.store();
    this.vault = context.vault();
    this.differences = new Differences(machine, keeper);
    this.collector = collector;
    this.turns =
        new PerSandbox(
            context,
            StepDisks.COMPARING,
            db -> StepDisks.uncompared(db, context.holder()),
            id -> store.read(db -> StepDisks.nextComparison(db, id)).ifPresent(this::compare));
  }

  /** Waits a while for steps to compare, and begins. For one thread. */
  public void run() {
    turns.run();
  }

  private void compare(StepDisks.Comparison step) {
    SnapshotId before = step.before();
    try {
      Changes changes =
          Differences.masked(
              differences.between(before, step.after(), PATHS_PER_STEP, 0),
              vault.mask(step.sandbox()));
      store.change(db -> {
        StepDisks.setChanges(db, step.step(), Differences.paths(changes));
        if (before != null) {
          SnapshotTable.raiseHeldBytes(db, before, changes.supersededBytes());
        }
      });
    } catch (RuntimeException e) {
      if (e instanceof CubbyException refusal && refusal.code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      LOG.info("The changes of step {} stay unknown: {}", step.step(), e.getMessage());
      store.change(db -> StepDisks.setChanges(db, step.step(), null));
    }
    store
        .read(db -> SandboxTable.find(db, step.sandbox()))
        .ifPresent(sandbox -> collector.rollOver(sandbox.project(), sandbox.id()));
  }
}
