package dev.cubby.core.workspace;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.Outages;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Slow;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.workspace.WorkspaceRow.State;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves workspaces into their archives and back. A move is recorded first, which keeps sandboxes
 * out, and the old copy is given up only in the transaction that ends it. One that fails, or whose
 * server dies, is undone.
 */
public final class Archiver {
  private static final Logger LOG = LoggerFactory.getLogger(Archiver.class);
  private static final int MOVES_AT_ONCE = 2;
  private static final Duration RETRY = Duration.ofHours(1);
  private static final Duration LONGEST_COPY = Duration.ofMinutes(Slow.COPYING);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Archives archives;
  private final Litter litter;
  private final Semaphore turns = new Semaphore(MOVES_AT_ONCE, true);

  public Archiver(Context context, Machine machine, SnapshotKeeper snapshots, Blobs blobs) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.archives = new Archives(context, machine, snapshots, blobs);
    this.litter = new Litter(context, machine.disks(), blobs);
  }

  /** Undoes what this server had begun before it was restarted. Call it before any other work. */
  public void recover() {
    undoOrphans(context.holder());
  }

  /** Deletes what was given up, measures what was released, and archives what is due. */
  public void collect() {
    undoOrphans("");
    litter.sweep();
    for (WorkspaceRow workspace : store.read(WorkspaceTable::unmeasured)) {
      long bytes = machine.disks().usedBytes(requireNonNull(workspace.disk()));
      ifUnchanged(workspace, db -> WorkspaceTable.setBytes(db, workspace.id(), bytes));
    }
    Instant now = context.now();
    Instant releasedBefore = now.minus(context.settings().get(Settings.WORKSPACE_KEEP));
    for (WorkspaceRow due :
        store.read(db -> WorkspaceTable.due(db, releasedBefore, now.minus(RETRY)))) {
      record(due).ifPresent(this::move);
    }
  }

  /**
   * Begins to archive a retained workspace, or to restore an archived one. False if it has changed
   * since it was read.
   */
  boolean begin(WorkspaceRow workspace) {
    Optional<WorkspaceRow> moving = record(workspace);
    moving.ifPresent(begun -> context.background().execute(() -> move(begun)));
    return moving.isPresent();
  }

  /** Deletes a retained or archived workspace. False if it has changed since it was read. */
  boolean delete(WorkspaceRow workspace) {
    boolean deleted =
        ifUnchanged(
            workspace,
            db -> {
              WorkspaceTable.delete(db, workspace.id());
              Litter.add(db, workspace.disk(), context.now());
              Litter.add(db, workspace.archive(), context.now());
            });
    context.background().execute(litter::sweep);
    return deleted;
  }

  private Optional<WorkspaceRow> record(WorkspaceRow from) {
    boolean hasFiles = from.image() != null;
    boolean archiving = from.state() == State.PRESENT;
    State state = archiving ? State.ARCHIVING : State.RESTORING;
    DiskId disk = hasFiles && !archiving ? DiskId.random() : from.disk();
    BlobId archive = hasFiles && archiving ? BlobId.random() : from.archive();
    return store.write(db ->
        WorkspaceTable.lock(db, from)
            ? Optional.of(
                WorkspaceTable.beginMove(db, from.id(), state, disk, archive, context.holder()))
            : Optional.empty());
  }

  private void move(WorkspaceRow moving) {
    turns.acquireUninterruptibly();
    try {
      if (moving.state() == State.ARCHIVING) {
        archive(moving);
      } else {
        restore(moving);
      }
    } catch (CubbyException e) {
      undo(moving, e.problem());
    } catch (IOException | RuntimeException e) {
      LOG.error("Workspace {} failed while {}", moving.id(), Json.name(moving.state()), e);
      undo(
          moving,
          Outages.explain(e)
              .orElseGet(() ->
                  new Problem(
                      ErrorCode.INTERNAL,
                      "Copying its files failed.",
                      "The server's log has the cause.")));
    } finally {
      turns.release();
    }
    litter.sweep();
  }

  private void archive(WorkspaceRow moving) throws IOException {
    Archives.Packed packed = moving.image() == null ? null : archives.pack(moving);
    ifUnchanged(
        moving,
        db -> {
          if (packed != null) {
            String leftOut = packed.leftOut().isEmpty() ? null : String.join(" ", packed.leftOut());
            WorkspaceTable.describeArchive(db, moving.id(), packed.blob(), leftOut);
          }
          WorkspaceTable.markArchived(db, moving.id());
          Litter.add(db, moving.disk(), context.now());
        });
  }

  private void restore(WorkspaceRow moving) throws IOException {
    if (moving.image() != null) {
      archives.restore(moving);
    }
    ifUnchanged(
        moving,
        db -> {
          WorkspaceTable.markPresent(db, moving.id());
          WorkspaceTable.retainFrom(db, moving.id(), context.now());
          Litter.add(db, moving.archive(), context.now());
        });
  }

  private void undoOrphans(String restarted) {
    Problem cause =
        new Problem(ErrorCode.UNAVAILABLE, "The server stopped meanwhile.", "Try again.");
    store
        .read(db -> WorkspaceTable.orphaned(db, restarted, context.now()))
        .forEach(orphan -> undo(orphan, cause));
  }

  private void undo(WorkspaceRow moving, Problem cause) {
    boolean archiving = moving.state() == State.ARCHIVING;
    Problem failure =
        new Problem(
            cause.code(),
            "The workspace %s could not be %s, and is as it was. %s"
                .formatted(moving.id(), archiving ? "archived" : "restored", cause.message()),
            cause.next());
    LOG.warn("{}", failure.message());
    Instant now = context.now();
    store.settle(db -> {
      if (!WorkspaceTable.lock(db, moving)) {
        return;
      }
      if (archiving) {
        WorkspaceTable.markPresent(db, moving.id());
      } else {
        WorkspaceTable.markArchived(db, moving.id());
      }
      WorkspaceTable.setFailure(db, moving.id(), failure, now);
      // The worker, or a server that only seems dead, may still be making the new copy.
      Litter.add(db, archiving ? moving.archive() : moving.disk(), now.plus(LONGEST_COPY));
    });
    context.hints().changed(moving.id());
  }

  private boolean ifUnchanged(WorkspaceRow workspace, Consumer<Sql> change) {
    boolean changed =
        store.write(db -> {
          boolean unchanged = WorkspaceTable.lock(db, workspace);
          if (unchanged) {
            change.accept(db);
          }
          return unchanged;
        });
    context.hints().changed(workspace.id());
    return changed;
  }
}
