package dev.cubby.core.shell;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.call.Context;
import dev.cubby.core.expose.ExposedPorts;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Instructions;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.shell.ShellSandbox.Status;
import dev.cubby.core.store.Store;
import dev.cubby.core.workspace.Workspaces;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.WorkspaceRequest;
import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sandboxes for the shell toolset. They are ordinary ones, each in a workspace, with automatic
 * checkpoints and an idle timeout.
 */
public final class ShellSandboxes {
  private static final int LISTED = 500;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Rests rests;
  private final Workspaces workspaces;
  private final ExposedPorts ports;
  private final Instructions instructions;

  /** The answer to a create. */
  public record Creation(
      Outcome status,
      ShellSandbox sandbox,
      @Doc("The owner's instructions for work in sandboxes. Follow them.")
          @JsonProperty("sandbox_instructions")
          @Nullable String instructions) {
    /** Whether this call made the sandbox. */
    public enum Outcome {
      CREATED,
      REUSED
    }
  }

  /** Every sandbox of a project that has not been destroyed, newest first. */
  public record Listing(List<ShellSandbox> sandboxes, @Nullable String message) {}

  public ShellSandboxes(
      Context context,
      Sandboxes sandboxes,
      Rests rests,
      Workspaces workspaces,
      ExposedPorts ports,
      Instructions instructions) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.rests = rests;
    this.workspaces = workspaces;
    this.ports = ports;
    this.instructions = instructions;
  }

  /**
   * Starts a sandbox in a new workspace or in the given one, or returns the one that runs there. An
   * unknown workspace is refused: an empty one in its place would look like lost work.
   */
  public Creation create(Caller caller, @Nullable String workspace, @Nullable String memory) {
    caller.require(Scope.WRITE);
    Long memoryMiB = memory == null ? null : Memory.mebibytes(memory);
    Sandbox sandbox =
        workspace == null
            ? startAfresh(caller, memoryMiB)
            : resume(caller, workspaces.describe(caller, workspace), memoryMiB);
    SandboxRow row = requireMemory(sandboxes.find(caller, sandbox.id()), memoryMiB);
    return new Creation(
        Objects.equals(sandbox.created(), true)
            ? Creation.Outcome.CREATED
            : Creation.Outcome.REUSED,
        view(caller, row, null, null),
        instructions.read());
  }

  public Listing list(Caller caller) {
    List<SandboxRow> rows =
        store.read(db ->
            ShellTable.undestroyed(db, caller.project(), LISTED + 1).stream()
                .flatMap(id -> SandboxTable.find(db, id).stream())
                .toList());
    return new Listing(
        rows.stream().limit(LISTED).map(row -> view(caller, row, null, null)).toList(),
        rows.size() > LISTED ? "Only the newest %d are listed.".formatted(LISTED) : null);
  }

  public ShellSandbox get(Caller caller, String reference) {
    return view(caller, sandboxes.find(caller, reference), null, instructions.read());
  }

  /** Ends a sandbox from any state, which leaves its workspace retained. Safe to repeat. */
  public ShellSandbox destroy(Caller caller, String reference, boolean dryRun) {
    StopResult stop = sandboxes.stop(caller, reference, dryRun);
    if (!dryRun) {
      store.change(db -> ShellTable.dismiss(db, new SandboxId(stop.id())));
      ports.converge();
    }
    return view(caller, sandboxes.find(caller, stop.id()), stop.wouldLose(), null);
  }

  private Sandbox startAfresh(Caller caller, @Nullable Long memoryMiB) {
    String workspace = workspaces.create(caller, new WorkspaceRequest(null)).id();
    try {
      return start(caller, workspace, memoryMiB);
    } catch (CubbyException refusal) {
      workspaces.deleteIfUnused(caller, new WorkspaceId(workspace));
      throw refusal;
    }
  }

  /** A sandbox that is reused keeps its own deadlines, since another front may have started it. */
  private Sandbox resume(Caller caller, Workspace workspace, @Nullable Long memoryMiB) {
    String holder = workspace.sandboxId();
    if (holder != null) {
      requireMemory(sandboxes.find(caller, holder), memoryMiB);
      try {
        return rests.wake(caller, holder);
      } catch (CubbyException e) {
        if (e.code() != ErrorCode.ENDED) { // If it has just ended, the workspace is free.
          throw e;
        }
      }
    }
    return start(caller, workspace.id(), memoryMiB);
  }

  private Sandbox start(Caller caller, String workspace, @Nullable Long memoryMiB) {
    return sandboxes.start(
        caller,
        StartRequest.builder()
            .workspace(workspace)
            .memoryMiB(memoryMiB)
            .checkpoints(true)
            .idleTimeout(context.settings().get(Settings.SHELL_IDLE))
            .build());
  }

  private static SandboxRow requireMemory(SandboxRow sandbox, @Nullable Long memoryMiB) {
    long actual = sandbox.resources().memoryMiB();
    if (memoryMiB != null && memoryMiB != actual) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Sandbox %s already runs in that workspace with %s of memory, not %s."
              .formatted(sandbox.id(), Memory.text(actual), Memory.text(memoryMiB)),
          "Leave out memory to reuse it. To change it, destroy that sandbox and create another in"
              + " the same workspace; the files stay.");
    }
    return sandbox;
  }

  private ShellSandbox view(
      Caller caller, SandboxRow row, @Nullable String wouldLose, @Nullable String ownersWords) {
    Status status = status(row);
    WorkspaceId workspace = row.disk().workspace();
    return new ShellSandbox(
        row.id().value(),
        status,
        status == Status.RUNNING ? null : row.reason(),
        workspace == null ? null : workspaces.lookUp(caller, workspace).orElse(null),
        row.createdAt(),
        row.lastUsedAt(),
        row.isOver() ? null : expiry(row),
        Memory.text(row.resources().memoryMiB()),
        DashboardUrls.sandbox(context.settings(), row.id()),
        wouldLose,
        ownersWords);
  }

  private Status status(SandboxRow row) {
    return switch (row.status()) {
      case QUEUED, STARTING -> row.everReady() ? Status.RUNNING : Status.CREATING;
      case READY, FROZEN, PARKED -> Status.RUNNING;
      case STOPPING -> Status.DESTROYING;
      case TERMINATED, EXPIRED -> Status.DESTROYED;
      case FAILED, INTERRUPTED ->
          store.read(db -> ShellTable.isDismissed(db, row.id())) ? Status.DESTROYED : Status.FAILED;
    };
  }

  private static @Nullable Instant expiry(SandboxRow row) {
    return Stream.concat(
            Stream.ofNullable(row.expiresAt()),
            Stream.ofNullable(row.idleTimeout()).map(row.lastUsedAt()::plus))
        .min(Comparator.naturalOrder())
        .orElse(null);
  }
}
