package dev.cubby.core.snapshot;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import java.time.Duration;
import java.util.List;

/**
 * Deletes the snapshots that nothing needs. One that the store has never heard of stays, since the
 * store may be the part that was lost.
 */
public final class SnapshotCollector {
  /** Whatever their size, so that the last step can always be undone. */
  private static final int ALWAYS_KEPT = 2;

  private static final Duration RETRY_AFTER = Duration.ofMinutes(5);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final SnapshotKeeper keeper;

  public SnapshotCollector(Context context, Machine machine, SnapshotKeeper keeper) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.keeper = keeper;
  }

  /** Gives up what this server had begun before it was restarted. Call it before any other work. */
  public void recover() {
    abandonOrphans(context.holder());
  }

  public void collect() {
    abandonOrphans("");
    for (SnapshotId id : store.read(SnapshotTable::unowned)) {
      store.write(db -> SnapshotTable.markUnneeded(db, id));
    }
    store.read(SnapshotTable::deleting).forEach(keeper::delete);
    measure();
    store
        .read(db -> SnapshotTable.untaken(db, context.now().minus(RETRY_AFTER)))
        .forEach(keeper::awaitReady);
  }

  /** Learns the size of each snapshot that has got a name. */
  public void measure() {
    for (SnapshotId id : store.read(SnapshotTable::unmeasured)) {
      long bytes = machine.snapshots().usedBytes(id);
      store.change(db -> SnapshotTable.setBytes(db, id, bytes));
    }
  }

  /** Deletes a sandbox's oldest unnamed checkpoints until the rest are within their limits. */
  public void rollOver(ProjectId project, SandboxId sandbox) {
    Settings settings = context.settings();
    List<SnapshotTable.Held> checkpoints = store.read(db -> SnapshotTable.unnamed(db, sandbox));
    long others =
        store.read(db -> SnapshotTable.chargedBytes(db, project))
            - checkpoints.stream().mapToLong(SnapshotTable.Held::bytes).sum();
    long room =
        Math.min(
            settings.get(Settings.CHECKPOINT_BYTES),
            settings.get(Settings.SNAPSHOT_BYTES) - others);
    for (int at = 0; at < checkpoints.size(); at++) {
      SnapshotId id = checkpoints.get(at).id();
      room -= checkpoints.get(at).bytes();
      boolean surplus = at >= settings.get(Settings.CHECKPOINTS) || (at >= ALWAYS_KEPT && room < 0);
      if (surplus && store.write(db -> SnapshotTable.markUnneeded(db, id))) {
        keeper.delete(id);
      }
    }
  }

  private void abandonOrphans(String restarted) {
    store.change(db ->
        SnapshotTable.orphaned(db, restarted, context.now())
            .forEach(id ->
                SnapshotTable.markAbandoned(
                    db, id, context.now().plus(SnapshotKeeper.LONGEST_COPY))));
  }
}
