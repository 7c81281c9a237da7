package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.project.Caller;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.sdk.CheckpointPage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ForkResult;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Shape;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tool that saves, compares, rewinds and forks a sandbox's disk. */
final class CheckpointTools {
  /** A project may have a thousand, which no model wants to read. */
  private static final int SNAPSHOTS_LISTED = 20;

  private final Checkpoints checkpoints;
  private final NamedSnapshots snapshots;

  enum Action {
    LIST,
    SAVE,
    DIFF,
    REWIND,
    FORK,
    DELETE
  }

  record Request(
      @Doc("The sandbox's id or name. Leave it out only to list or delete the project's snapshots.")
          @Nullable String id,
      @Doc("list by default.") @Nullable Action action,
      @Doc(
              "A checkpoint's id, a snapshot's name, or a stepId for the disk just after that step."
                  + " rewind needs it. Default: the sandbox's start for diff, and the disk as it is"
                  + " now for save and fork.")
          @Nullable String checkpoint,
      @Doc(
              "At most 100 characters. save: the snapshot's name, unique in the project. fork:"
                  + " names the new sandboxes NAME, or NAME-1, NAME-2 and so on, so that a repeated"
                  + " call returns the same ones. delete: the snapshot. list: only the snapshots"
                  + " whose name contains this.")
          @Nullable String name,
      @Doc(
              "fork: how many sandboxes to start (default 1; at most 32 unless the owner changed"
                  + " that).")
          @Nullable Integer count,
      @Doc("rewind or delete: change nothing; only say what would be lost.")
          @Nullable Boolean dryRun,
      @Doc("list: the cursor that the page before returned.") @Nullable String cursor,
      @Doc(
              "save, rewind or fork: seconds to wait (default 45). After that the call returns and"
                  + " the work goes on.")
          @Nullable Double waitSec) {

    String sandbox() {
      if (id == null) {
        throw CubbyException.invalid("id is missing.", "Pass id, the sandbox's id or name.");
      }
      return id;
    }

    /** A name says where to go as well as checkpoint does, and ignoring it would mislead. */
    @Nullable String checkpointOrName() {
      if (checkpoint != null && name != null && !checkpoint.equals(name)) {
        throw CubbyException.invalid(
            "checkpoint and name differ, and this action takes one.", "Pass only checkpoint.");
      }
      return checkpoint != null ? checkpoint : name;
    }

    boolean isDryRun() {
      return Objects.equals(dryRun, true);
    }
  }

  record Listing(
      @Doc("The sandbox's checkpoints, newest first.") @Nullable List<Snapshot> checkpoints,
      @Doc("Pass it back for the next page of checkpoints; absent on the last.")
          @Nullable String cursor,
      @Doc("Why steps get no automatic checkpoint, if so.") @Nullable String notice,
      @Doc("The project's newest 20 named snapshots, from which sandboxes can start.")
          List<Named> snapshots,
      @Doc("How many more there are. Pass name to find one of those.")
          @Nullable Integer moreSnapshots) {}

  record Named(
      String id, @Nullable String name, String image, Instant createdAt, @Nullable Long bytes) {
    static Named of(Snapshot snapshot) {
      return new Named(
          snapshot.id(), snapshot.name(), snapshot.image(), snapshot.createdAt(), snapshot.bytes());
    }
  }

  private CheckpointTools(Checkpoints checkpoints, NamedSnapshots snapshots) {
    this.checkpoints = checkpoints;
    this.snapshots = snapshots;
  }

  static Tool checkpoint(Checkpoints checkpoints, NamedSnapshots snapshots) {
    CheckpointTools tools = new CheckpointTools(checkpoints, snapshots);
    return new Tool(
        "sandbox_checkpoint",
        "Undo, compare, save or fork",
        """
        Undo a mistake, see what changed, or try several things from one prepared state. Each step \
        that changes a sandbox's files gets a checkpoint of its whole disk, installed packages \
        included. Checkpoints hold files, not running processes. Actions:
        - list: the sandbox's checkpoints, and the project's named snapshots.
        - save: take a checkpoint now. With a name it is a snapshot, which outlives the sandbox and \
        which sandbox_start can start from. With checkpoint too, it names that earlier one.
        - diff: the paths added, modified and deleted since checkpoint (at most 200), and a patch \
        of the text files (at most 32 KiB), with those outside /workspace in outsidePatch.
        - rewind: put the whole disk back. To undo a step, pass the stepId of the one before it; \
        the first step in sandbox_status is the sandbox as it started. The id stays, and every \
        process ends, so start servers again. To undo the rewind, rewind to the undo that it returns.
        - fork: start count new sandboxes with this one's files, while it runs on. Stop each when \
        you are done with it.
        - delete: remove a named snapshot for good. Ask the person first unless you saved it.
        list and diff change nothing. Unnamed checkpoints end with their sandbox, and the oldest \
        make room for new ones.
        """,
        Set.of(DESTRUCTIVE),
        Scope.READ,
        Shape.of(Request.class),
        List.of(
            Listing.class,
            SaveResult.class,
            Diff.class,
            RewindResult.class,
            ForkResult.class,
            Removal.class),
        (caller, arguments) -> tools.call(caller, arguments.as(Request.class)));
  }

  private Record call(Caller caller, Request request) {
    Action action = requireNonNullElse(request.action(), Action.LIST);
    if (request.isDryRun() && (action == Action.SAVE || action == Action.FORK)) {
      throw CubbyException.invalid(
          "%s loses nothing and has no dry run, so nothing was done.".formatted(Json.name(action)),
          "Leave out dryRun.");
    }
    return switch (action) {
      case LIST -> list(caller, request);
      case SAVE ->
          checkpoints.save(
              caller,
              request.sandbox(),
              new SaveRequest(request.name(), request.checkpoint(), request.waitSec()));
      case DIFF -> checkpoints.diff(caller, request.sandbox(), request.checkpointOrName());
      case REWIND ->
          checkpoints.rewind(
              caller,
              request.sandbox(),
              new RewindRequest(
                  requireNonNullElse(request.checkpointOrName(), ""),
                  request.dryRun(),
                  request.waitSec()));
      case FORK ->
          checkpoints.fork(
              caller,
              request.sandbox(),
              new ForkRequest(
                  request.checkpoint(), request.count(), request.name(), request.waitSec()));
      case DELETE -> delete(caller, request);
    };
  }

  private Listing list(Caller caller, Request request) {
    String part = requireNonNullElse(request.name(), "").strip().toLowerCase(Locale.ROOT);
    List<Named> named =
        snapshots.list(caller).snapshots().stream()
            .filter(
                each -> requireNonNullElse(each.name(), "").toLowerCase(Locale.ROOT).contains(part))
            .map(Named::of)
            .toList();
    List<Named> newest = named.stream().limit(SNAPSHOTS_LISTED).toList();
    Integer more = named.size() > newest.size() ? named.size() - newest.size() : null;
    if (request.id() == null) {
      return new Listing(null, null, null, newest, more);
    }
    CheckpointPage page = checkpoints.list(caller, request.id(), request.cursor());
    return new Listing(page.checkpoints(), page.cursor(), page.notice(), newest, more);
  }

  private Removal delete(Caller caller, Request request) {
    String snapshot = request.checkpointOrName();
    if (snapshot == null) {
      throw CubbyException.invalid("name is missing.", "Pass the name of the snapshot to delete.");
    }
    return snapshots.delete(caller, snapshot, request.isDryRun());
  }
}
