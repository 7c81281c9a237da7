package dev.cubby.core.snapshot;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.Slow;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes and deletes snapshots, each only after the store has recorded the intent. */
public final class SnapshotKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotKeeper.class);
  static final Duration LONGEST_COPY = Duration.ofMinutes(Slow.COPYING);

  private final Context context;
  private final Store store;
  private final Machine machine;

  /** Something done with a snapshot's id. */
  public interface Work<T, E extends Exception> {
    T run(SnapshotId id) throws E;
  }

  public SnapshotKeeper(Context context, Machine machine) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
  }

  /** Makes a recorded snapshot with {@code maker}, and marks it ready; or else discards it. */
  public <T, E extends Exception> T make(SnapshotId id, Work<T, E> maker) throws E {
    boolean made = false;
    try {
      T result = maker.run(id);
      store.change(db -> SnapshotTable.markReady(db, id));
      made = true;
      return result;
    } finally {
      if (!made) {
        discard(id);
      }
      context.hints().changed(id);
    }
  }

  /**
   * Lends {@code work} the id of a snapshot for it to make and use, and deletes that afterwards.
   */
  public <T, E extends Exception> T scratch(ProjectId project, Image image, Work<T, E> work)
      throws E {
    NewSnapshot scratch = new NewSnapshot(project, SnapshotRow.Kind.SCRATCH, null, image, null);
    SnapshotId id =
        store.write(db -> SnapshotTable.insert(db, scratch, context.holder(), context.now())).id();
    try {
      return work.run(id);
    } finally {
      discard(id);
    }
  }

  /**
   * Returns once a snapshot is on the machine.
   *
   * @throws CubbyException {@code NOT_FOUND} if it is gone, or could not be taken
   */
  public SnapshotRow awaitReady(SnapshotId id) {
    SnapshotRow snapshot = read(id);
    Long leftEpoch = snapshot.leftEpoch();
    if (snapshot.state() == SnapshotRow.State.TAKING && leftEpoch != null) {
      // Nothing else will write to that disk, so anyone may take it, and try again if that fails.
      machine.runtime().rest(requireNonNull(snapshot.sandbox()), leftEpoch, Rest.PARKED);
      machine
          .snapshots()
          .take(
              id,
              requireNonNull(snapshot.disk()),
              store.read(db -> SnapshotTable.previous(db, id)).orElse(null));
      store.change(db -> SnapshotTable.markReady(db, id));
    }
    return context
        .hints()
        .await(id, LONGEST_COPY, () -> read(id), row -> row.state() == SnapshotRow.State.READY);
  }

  /** Deletes a snapshot whatever refers to it. */
  public void discard(SnapshotId id) {
    store.settle(db -> SnapshotTable.markDeleting(db, id));
    context.background().execute(() -> delete(id));
  }

  /** Deletes one that is marked so. What fails is left to the collector. */
  void delete(SnapshotId id) {
    try {
      Instant now = context.now();
      machine.snapshots().delete(id);
      store.change(db -> SnapshotTable.forgetIfSettled(db, id, now));
    } catch (CubbyException e) {
      LOG.debug("Snapshot {} stays until the next round", id, e);
    }
  }

  private SnapshotRow read(SnapshotId id) {
    return store.read(db -> SnapshotTable.find(db, id)).orElseThrow(() -> SnapshotTable.gone(id));
  }
}
