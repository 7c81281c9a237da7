package dev.cubby.core.workspace;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Names;
import dev.cubby.core.text.Texts;
import dev.cubby.core.workspace.WorkspaceRow.State;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.WorkspaceList;
import dev.cubby.sdk.WorkspaceRequest;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with workspaces. A {@code reference} is an id or a name. Another project's is
 * not found.
 */
public final class Workspaces {
  private final Context context;
  private final Store store;
  private final Disks disks;
  private final Archiver archiver;

  public Workspaces(Context context, Disks disks, Archiver archiver) {
    this.context = context;
    this.store = context.store();
    this.disks = disks;
    this.archiver = archiver;
  }

  /** Makes an empty workspace, or returns the one that has the name. */
  public Workspace create(Caller caller, WorkspaceRequest request) {
    caller.require(Scope.WRITE);
    String name = Names.check("name", request.name());
    int limit = context.settings().get(Settings.WORKSPACES);
    return view(
        store.write(db -> WorkspaceTable.create(db, caller.project(), name, limit, context.now())));
  }

  public WorkspaceList list(Caller caller) {
    return new WorkspaceList(all(caller).map(this::view).toList());
  }

  public Workspace describe(Caller caller, String reference) {
    return view(find(caller, reference));
  }

  /** Empty if it has been deleted. */
  public Optional<Workspace> lookUp(Caller caller, WorkspaceId id) {
    return store.read(db -> WorkspaceTable.find(db, caller.project(), id.value())).map(this::view);
  }

  /** Compresses a retained workspace and deletes its disk. It goes on after the wait is over. */
  public Workspace archive(Caller caller, String reference, @Nullable Double waitSec) {
    caller.require(Scope.ADMIN);
    return bring(find(caller, reference), State.ARCHIVED, waitSec);
  }

  /** Unpacks an archived workspace, which is then retained afresh. */
  public Workspace restore(Caller caller, String reference, @Nullable Double waitSec) {
    caller.require(Scope.ADMIN);
    return bring(find(caller, reference), State.PRESENT, waitSec);
  }

  public Removal delete(Caller caller, String reference, boolean dryRun) {
    caller.require(Scope.ADMIN);
    WorkspaceRow workspace = requireFree(find(caller, reference));
    while (!dryRun && !archiver.delete(workspace)) {
      workspace = requireFree(reread(workspace));
    }
    return new Removal(workspace.id().value(), dryRun, dryRun ? wouldLose(workspace) : null);
  }

  /** Takes back a workspace that was made for a start that was then refused. */
  public void deleteIfUnused(Caller caller, WorkspaceId id) {
    caller.require(Scope.WRITE);
    store
        .read(db -> WorkspaceTable.find(db, caller.project(), id.value()))
        .filter(workspace -> workspace.image() == null)
        .ifPresent(archiver::delete);
  }

  private Workspace bring(WorkspaceRow found, State goal, @Nullable Double waitSec) {
    Duration wait = Times.wait(context.settings(), waitSec);
    State onTheWay = goal == State.ARCHIVED ? State.ARCHIVING : State.RESTORING;
    WorkspaceRow workspace = found;
    while (workspace.state() != goal
        && workspace.state() != onTheWay
        && !archiver.begin(requireFree(workspace))) {
      workspace = reread(workspace);
    }
    WorkspaceRow latest =
        context.hints().await(found.id(), wait, () -> reread(found), row -> !row.isMoving());
    Problem failure = latest.failure();
    if (latest.state() != goal && failure != null) {
      throw new CubbyException(failure.code(), failure.message(), failure.next());
    }
    return view(latest);
  }

  private static WorkspaceRow requireFree(WorkspaceRow workspace) {
    if (workspace.heldBy() != null) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The workspace %s is in use by sandbox %s.".formatted(workspace.id(), workspace.heldBy()),
          "Stop that sandbox first; its files stay in the workspace.");
    }
    if (workspace.isMoving()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The workspace %s is still %s.".formatted(workspace.id(), Json.name(workspace.state())),
          "Try again once that is done.");
    }
    return workspace;
  }

  private String wouldLose(WorkspaceRow workspace) {
    if (workspace.image() == null) {
      return "Nothing but the workspace itself: it has no files.";
    }
    return "Every file in the workspace, with all that was installed there (%s%s)."
        .formatted(Texts.bytes(bytes(workspace)), workspace.disk() == null ? ", compressed" : "");
  }

  private long bytes(WorkspaceRow workspace) {
    if (workspace.bytes() != null) {
      return workspace.bytes();
    }
    return workspace.disk() == null ? 0 : disks.usedBytes(workspace.disk());
  }

  private Stream<WorkspaceRow> all(Caller caller) {
    return store.read(db -> WorkspaceTable.all(db, caller.project())).stream();
  }

  private WorkspaceRow find(Caller caller, String reference) {
    String wanted = Texts.withoutNul("The workspace's id", reference.strip());
    return store
        .read(db -> WorkspaceTable.find(db, caller.project(), wanted))
        .orElseThrow(() -> WorkspaceTable.notFound(wanted));
  }

  private WorkspaceRow reread(WorkspaceRow workspace) {
    return store
        .read(db -> WorkspaceTable.find(db, workspace.id()))
        .orElseThrow(() -> WorkspaceTable.notFound(workspace.id().value()));
  }

  private Workspace view(WorkspaceRow row) {
    return view(row, row.bytes());
  }

  private Workspace view(WorkspaceRow row, @Nullable Long bytes) {
    Workspace.Status status =
        switch (row.state()) {
          case PRESENT ->
              row.heldBy() == null ? Workspace.Status.RETAINED : Workspace.Status.ACTIVE;
          case ARCHIVING -> Workspace.Status.ARCHIVING;
          case ARCHIVED -> Workspace.Status.ARCHIVED;
          case RESTORING -> Workspace.Status.RESTORING;
        };
    return new Workspace(
        row.id().value(),
        row.name(),
        status,
        row.failure() == null ? row.leftOut() : row.failure().message(),
        row.heldBy() == null ? null : row.heldBy().value(),
        row.image() == null ? null : row.image().name(),
        bytes,
        row.createdAt(),
        status == Workspace.Status.RETAINED
            ? row.releasedAt().plus(context.settings().get(Settings.WORKSPACE_KEEP))
            : null);
  }
}
