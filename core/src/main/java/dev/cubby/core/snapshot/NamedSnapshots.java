package dev.cubby.core.snapshot;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.AgentHome;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.SnapshotList;
import java.util.List;

/** What callers can do with a project's snapshots. A {@code reference} is a name or an id. */
public final class NamedSnapshots {
  private final Context context;
  private final Store store;

  public NamedSnapshots(Context context) {
    this.context = context;
    this.store = context.store();
  }

  public SnapshotList list(Caller caller) {
    return new SnapshotList(store.read(db -> SnapshotTable.named(db, caller.project())));
  }

  public Snapshot describe(Caller caller, String reference) {
    SnapshotId id = find(caller, reference).id();
    return store.read(db -> SnapshotTable.view(db, id)).orElseThrow(() -> SnapshotTable.gone(id));
  }

  /** Takes a snapshot's name away. Its files go once no unfinished sandbox can rewind to it. */
  public Removal delete(Caller caller, String reference, boolean dryRun) {
    caller.require(Scope.WRITE);
    SnapshotRow snapshot = find(caller, reference);
    if (snapshot.name() == null) {
      throw CubbyException.invalid(
          "The checkpoint %s has no name, and only named snapshots are deleted by call."
              .formatted(snapshot.id()),
          "Leave it: it goes when newer ones need the room, or with its sandbox.");
    }
    if (AgentHome.SNAPSHOT.equalsIgnoreCase(snapshot.name())) {
      AgentHome.requireOutsider(caller);
    }
    if (!dryRun) {
      store.change(db -> SnapshotTable.setName(db, snapshot.id(), null));
    }
    String loss =
        "The snapshot \"%s\": no new sandbox could start from it. Those that did keep their files."
            .formatted(snapshot.name());
    return new Removal(snapshot.id().value(), dryRun, dryRun ? loss : null);
  }

  public SnapshotRow find(Caller caller, String reference) {
    String wanted = Texts.withoutNul("The snapshot's name", reference.strip());
    return store
        .read(db -> SnapshotTable.find(db, caller.project(), wanted))
        .orElseThrow(() ->
            Ids.isValid(SnapshotId.PREFIX, wanted)
                ? SnapshotTable.gone(new SnapshotId(wanted))
                : unknown(caller, wanted));
  }

  /** Refuses a name that is taken or is one too many, and locks the project's names meanwhile. */
  public void requireRoom(Sql db, ProjectId project, String name) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", project);
    if (SnapshotTable.find(db, project, name).isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "This project already has a snapshot named \"%s\", and a snapshot never changes."
              .formatted(name),
          "Choose another name, or delete that snapshot first.");
    }
    int maxCount = context.settings().get(Settings.SNAPSHOTS);
    long maxBytes = context.settings().get(Settings.SNAPSHOT_BYTES);
    if (SnapshotTable.countNamed(db, project) >= maxCount
        || SnapshotTable.chargedBytes(db, project) >= maxBytes) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its limit of %s or %s in all."
              .formatted(Texts.count(maxCount, "named snapshot"), Texts.bytes(maxBytes)),
          "Delete one that is no longer needed. The owner can raise snapshot.max-count and"
              + " snapshot.max-bytes.");
    }
  }

  private CubbyException unknown(Caller caller, String wanted) {
    List<String> names =
        list(caller).snapshots().stream()
            .limit(20)
            .map(each -> requireNonNull(each.name()))
            .toList();
    return CubbyException.notFound(
        "There is no snapshot \"%s\" in this project.".formatted(Texts.abbreviate(wanted, 110)),
        names.isEmpty()
            ? "Save a checkpoint with a name to make one."
            : "The newest are: %s.".formatted(String.join(", ", names)));
  }
}
