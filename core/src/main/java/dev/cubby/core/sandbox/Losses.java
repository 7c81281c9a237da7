package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Loss;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.snapshot.NewSnapshot;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import java.util.Optional;

/** Records what has become of sandboxes that lost their processes, and how to go on from there. */
final class Losses {
  private static final String BY_RESTART =
      "Its processes were lost, as after a reboot or cubby down.";
  private static final String BY_MEMORY_OR_RESTART =
      "Its processes were lost, as when it runs out of memory, or after a reboot or cubby down.";

  private final Context context;
  private final Machine machine;
  private final SnapshotKeeper keeper;

  /** {@code parked} says whether its files are kept. */
  record Verdict(boolean parked, String reason) {}

  Losses(Context context, Machine machine, SnapshotKeeper keeper) {
    this.context = context;
    this.machine = machine;
    this.keeper = keeper;
  }

  /** Safe to repeat. */
  Verdict judge(SandboxRow sandbox) {
    if (!machine.disks().exists(sandbox.disk().id())) {
      return new Verdict(false, "Its processes and its disk were lost.");
    }
    String likely =
        Limitation.of(sandbox.isolation()).contains(Limitation.ALL_PROCESSES_AT_RISK)
            ? BY_MEMORY_OR_RESTART
            : BY_RESTART;
    Loss loss = machine.runtime().loss(sandbox.id()).orElse(new Loss(likely, true, null));
    return new Verdict(
        loss.filesKept(),
        loss.reason()
            + " "
            + (loss.filesKept()
                ? "Its files are kept, and the next command wakes it."
                : remains(sandbox, loss)));
  }

  private String remains(SandboxRow sandbox, Loss loss) {
    if (sandbox.disk().workspace() != null) {
      return "The workspace %s has its files as they were last saved."
          .formatted(sandbox.disk().workspace());
    }
    if (loss.savedAs() == null && machine.disks().usedBytes(sandbox.disk().id()) == 0) {
      return "Its files were never saved, and are lost.";
    }
    String name =
        Optional.ofNullable(loss.savedAs())
            .flatMap(id -> context.store().read(db -> SnapshotTable.find(db, id)))
            .map(SnapshotRow::name)
            .orElseGet(() -> rescue(sandbox));
    return "To go on from its files as they were last saved, start from the snapshot \"%s\"."
        .formatted(name);
  }

  /** A checkpoint with no name would end with its sandbox. */
  private String rescue(SandboxRow sandbox) {
    String name = "last-of-" + sandbox.id();
    NewSnapshot order =
        new NewSnapshot(sandbox.project(), SnapshotRow.Kind.SAVED, name, sandbox.image(), null);
    context
        .store()
        .write(db -> {
          SandboxTable.lock(db, sandbox.id());
          return SnapshotTable.find(db, sandbox.project(), name).isPresent()
              ? Optional.<SnapshotRow>empty()
              : Optional.of(SnapshotTable.insert(db, order, context.holder(), context.now()));
        })
        .ifPresent(snapshot ->
            keeper.make(
                snapshot.id(),
                id -> {
                  machine.snapshots().salvage(id, sandbox.disk().id());
                  return id;
                }));
    return name;
  }
}
