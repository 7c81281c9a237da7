package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.Guest;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.TerminalSize;
import java.time.Duration;

/**
 * Commands whose callers stream their raw output, and may go and come back. Unlike an {@link
 * Attachment}'s, such a command needs neither its caller nor this server.
 */
public final class Followers {
  private static final Duration INPUT_PATIENCE = Duration.ofMinutes(10);

  /** A command that is asked to end may take its time, but not for ever. */
  private static final Duration TERM_GRACE = Duration.ofDays(1);

  private final Context context;
  private final Sandboxes sandboxes;
  private final Planner planner;
  private final Starter starter;
  private final Drains drains;

  Followers(Context context, Sandboxes sandboxes, Planner planner, Starter starter, Drains drains) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.planner = planner;
    this.starter = starter;
    this.drains = drains;
  }

  /**
   * Starts a command, with no default timeout, and follows it from its first byte.
   *
   * @param shownAs the command as the timeline is to have it
   */
  public Follower start(Caller caller, SandboxId id, ExecRequest request, String shownAs) {
    Follower follower =
        new Follower(
            context,
            drains,
            id,
            ProcessId.random(),
            sink -> new Tap(sink, request.terminal() != null));
    start(caller, id, follower.id(), request, shownAs, follower.tap());
    return follower;
  }

  /** Likewise under a given id, with nobody to follow it. */
  public void launch(
      Caller caller, SandboxId id, ProcessId process, ExecRequest request, String shownAs) {
    start(caller, id, process, request, shownAs, new Tap(OutputSink.NONE));
  }

  private void start(
      Caller caller,
      SandboxId id,
      ProcessId process,
      ExecRequest request,
      String shownAs,
      Tap tap) {
    Running sandbox = sandboxes.use(caller, id.value());
    Plan plan =
        planner
            .plan(sandbox.row(), request, true)
            .followed()
            .shownAs(context.vault().mask(caller.project()).apply(shownAs));
    new Turns(context).awaitFree(sandbox.row());
    var _ =
        starter.start(
            caller,
            sandbox,
            plan,
            new Starter.Terms(
                process, tap, Harness.NONE, db -> Turns.requireFree(db, sandbox.row())));
  }

  /** Follows a command from now on. */
  public Follower join(Caller caller, SandboxId id, ProcessId process) {
    var _ = sandboxes.use(caller, id.value());
    Follower follower = new Follower(context, drains, id, process, Tap::late);
    if (!drains.isOwn(process)) {
      follower.readTheLog();
    }
    drains.join(process, follower.tap());
    return follower;
  }

  /** Blocks while the command does not read. Returns false if its input is not open. */
  public boolean write(
      Caller caller, SandboxId id, ProcessId process, byte[] input, boolean close) {
    return acting(caller, id).write(process, input, close, INPUT_PATIENCE);
  }

  public void resize(Caller caller, SandboxId id, ProcessId process, TerminalSize size) {
    acting(caller, id).resize(process, Planner.check(size));
  }

  /** Sends TERM to a command's whole tree. */
  public void terminate(Caller caller, SandboxId id, ProcessId process) {
    stop(caller, id, process, TERM_GRACE);
  }

  /** Sends it KILL, and returns once the command has ended or will not. */
  public void kill(Caller caller, SandboxId id, ProcessId process) {
    ProcessRow row = stop(caller, id, process, Duration.ZERO);
    context
        .hints()
        .await(
            process,
            Planner.KILL_GRACE,
            () -> context.store().read(db -> ProcessTable.reread(db, row)),
            now -> !now.isRunning());
  }

  private ProcessRow stop(Caller caller, SandboxId id, ProcessId process, Duration grace) {
    Guest guest = acting(caller, id);
    ProcessRow row =
        Processes.find(context.store(), sandboxes.find(caller, id.value()), process.value());
    context
        .store()
        .change(db ->
            StepTable.add(
                db,
                id,
                NewStep.done(NewStep.Kind.KILL, caller.name(), "Stop " + row.command()),
                context.now()));
    guest.stop(process, grace);
    return row;
  }

  private Guest acting(Caller caller, SandboxId id) {
    Guest guest = sandboxes.use(caller, id.value()).guest();
    context.store().change(db -> SandboxTable.touch(db, id, caller, context.now()));
    return guest;
  }
}
