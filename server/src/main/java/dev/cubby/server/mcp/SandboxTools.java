package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;

import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that start, show and stop sandboxes. */
final class SandboxTools {
  private SandboxTools() {}

  record Listing(
      @Doc("Also list the sandboxes that have ended.") @Nullable Boolean all,
      @Doc("The cursor that the page before returned.") @Nullable String cursor) {}

  record Stopping(@Doc("Stop nothing; only say what would be lost.") @Nullable Boolean dryRun) {}

  static Tool start(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_start",
        "Start a sandbox",
        """
        Start an isolated Linux computer in which to build, run or test. Use one for a whole task: \
        its files, packages and background processes last between calls. It can reach the public \
        internet and package registries, but not the person's files or private network. Give it \
        a name, so that a repeated call returns the same sandbox (created: false) and not a second \
        one. Returns its id once it is ready. If status is still queued or starting, statusReason \
        says why; commands sent meanwhile wait for it. Each step that changes its files gets a \
        checkpoint, to which sandbox_checkpoint can rewind, unless the result has limitations that \
        say otherwise. To run and preview servers, pass services or \
        call sandbox_wire later. To begin from a prepared state, pass \
        snapshot; to keep files for a later sandbox, pass workspace. Left idle, it is frozen and \
        later parked, which loses no file, and the next call that acts in it wakes it.
        """,
        Set.of(),
        Scope.WRITE,
        Shape.of(StartRequest.class)
            .without("key", "idleSeconds", "profile", "exclusive", "terminateOnAbort")
            .requiring("goal"),
        List.of(Sandbox.class),
        (caller, arguments) ->
            sandboxes.start(caller, withCheckpointsByDefault(arguments.as(StartRequest.class))));
  }

  static Tool list(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_list",
        "List sandboxes",
        """
        List the project's sandboxes, other conversations' included, newest first and 50 to a \
        page. Use it to check the connection, or to find a sandbox to resume. It wakes nothing and \
        costs nothing.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Shape.of(Listing.class),
        List.of(SandboxPage.class),
        (caller, arguments) -> {
          Listing listing = arguments.as(Listing.class);
          return sandboxes.list(caller, Objects.equals(listing.all(), true), listing.cursor());
        });
  }

  static Tool status(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_status",
        "Describe a sandbox",
        """
        Describe a sandbox, also one that has ended: status, goal, services with their state \
        and URLs, links, the health of its environment, limits, usage, deadlines, and \
        the last 30 steps, each with the files that it changed and the hosts that it contacted or \
        was refused. Use it before you resume a sandbox, after a lost reply, when a download fails, \
        or to find the step to rewind to. A frozen sandbox has kept its processes, and a parked one \
        only its files; the next call that acts wakes either. checkpointNotice says when steps get no \
        checkpoint. agent.thisConversation is \
        true if you are known to have acted in it last. agent.state is working (someone acted in \
        the last 3 minutes), away (not since), idle (not for an hour) or untracked (the client did \
        not identify its conversation). Looking wakes nothing and renews no deadline.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Target.SHAPE,
        List.of(Sandbox.class),
        (caller, arguments) -> sandboxes.status(caller, Target.of(arguments)));
  }

  static Tool stop(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_stop",
        "Stop a sandbox",
        """
        End a sandbox for good, from any state: its processes are killed, and its files and \
        unnamed checkpoints deleted. No rewind undoes this. Use it on your own sandbox once you \
        have handed over what the person needs from it. Its steps, command logs, artifacts and \
        named snapshots stay, and so do the files of a workspace. Safe to repeat with its id.
        """,
        Set.of(DESTRUCTIVE, IDEMPOTENT),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Stopping.class)),
        List.of(StopResult.class),
        (caller, arguments) -> {
          boolean dryRun = Objects.equals(arguments.as(Stopping.class).dryRun(), true);
          return sandboxes.stop(caller, Target.of(arguments), dryRun);
        });
  }

  private static StartRequest withCheckpointsByDefault(StartRequest request) {
    return request.checkpoints() == null ? request.toBuilder().checkpoints(true).build() : request;
  }
}
