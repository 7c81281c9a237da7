package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.call.Budget;
import dev.cubby.core.call.Context;
import dev.cubby.core.guest.Command;
import dev.cubby.core.guest.Guest;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.function.Consumer;

/** Records commands as steps, starts them, and feeds them their first input. */
final class Starter {
  private static final int EMPTY_TAR_BYTES = 1024;

  private final Context context;
  private final Store store;
  private final Drains drains;
  private final Onlooker onlooker;
  private final Budget pendingInput;

  /** A command's first input, kept in memory until the command has read it. */
  private record Feed(ByteBuffer input, boolean close, boolean attached, Budget.Share held) {}

  /**
   * How one command is started.
   *
   * @param admission runs in the transaction that records it, under its sandbox's lock, and may
   *     refuse it
   */
  record Terms(ProcessId id, Tap tap, Harness harness, Consumer<Sql> admission) {}

  Starter(Context context, Drains drains, Onlooker onlooker) {
    this.context = context;
    this.store = context.store();
    this.drains = drains;
    this.onlooker = onlooker;
    this.pendingInput = new Budget("stdin that commands have not read", context.settings());
  }

  /** Starts a caller's command, unless the sandbox is exclusive and busy. */
  ProcessRow start(Caller caller, Running sandbox, Plan plan, Tap tap, Harness harness) {
    new Turns(context).awaitFree(sandbox.row());
    return start(
        caller,
        sandbox,
        plan,
        new Terms(ProcessId.random(), tap, harness, db -> Turns.requireFree(db, sandbox.row())));
  }

  ProcessRow start(Caller caller, Running sandbox, Plan plan, Terms terms) {
    byte[] input = plan.input() == null ? null : plan.input().getBytes(UTF_8);
    Budget.Share held = pendingInput.share();
    try {
      held.take(input == null ? 0 : input.length);
      ProcessRow process =
          drains.spawn(
              terms.id(),
              () -> spawn(sandbox, plan.command(), terms.id()),
              () -> store.write(db -> record(db, caller, sandbox, plan, terms)),
              terms.tap(),
              terms.harness(),
              ended -> afterDrain(sandbox, plan, ended));
      if (input != null) {
        Feed feed = new Feed(ByteBuffer.wrap(input), plan.closeInput(), plan.attached(), held);
        context.background().execute(() -> deliver(sandbox.guest(), process, feed));
      }
      return process;
    } catch (RuntimeException e) {
      held.close();
      throw e;
    }
  }

  /** Tells of a command whose processes live on after its call. */
  void outlasts(Running sandbox, Plan plan, ProcessRow process) {
    if (!process.drained() && !plan.readOnly()) {
      onlooker.after(sandbox.row(), process.step());
    }
  }

  /** Makes the default directory again if it was deleted, since no command could do that. */
  static ProcessStream spawn(Running sandbox, Command command, ProcessId id) {
    try {
      return sandbox.guest().spawn(id, command);
    } catch (CubbyException refusal) {
      if (refusal.code() != ErrorCode.INVALID
          || !command.directory().equals(sandbox.row().directory())) {
        throw refusal;
      }
      try {
        sandbox
            .guest()
            .files(command.user())
            .writeTree(command.directory(), new ByteArrayInputStream(new byte[EMPTY_TAR_BYTES]));
      } catch (IOException | CubbyException notMade) {
        throw refusal;
      }
      return sandbox.guest().spawn(id, command);
    }
  }

  private void afterDrain(Running sandbox, Plan plan, ProcessRow process) {
    if (sandbox.row().disk().checkpoints()) {
      context.hints().changed(StepDisks.DUE);
    }
    if (!plan.readOnly()) {
      onlooker.after(sandbox.row(), process.step());
    }
  }

  private void deliver(Guest guest, ProcessRow process, Feed feed) {
    try (Budget.Share _ = feed.held()) {
      guest.write(process.id(), feed.input().array(), feed.close(), Attachment.INPUT_PATIENCE);
      store.change(db -> ProcessTable.setTethered(db, process.id(), feed.attached()));
    } catch (CubbyException e) {
      drains.cutLoose(process);
    }
  }

  private ProcessRow record(Sql db, Caller caller, Running running, Plan plan, Terms terms) {
    Instant now = context.now();
    SandboxId sandbox = running.row().id();
    SandboxTable.touch(db, sandbox, caller, now); // Also locks the row for what follows.
    terms.admission().accept(db);
    int limit = context.settings().get(Settings.EXEC_CONCURRENT);
    if (ProcessTable.countUndrained(db, sandbox) >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Sandbox %s already runs %d commands, which is its limit.".formatted(sandbox, limit),
          "Wait for one to end, or stop one.");
    }
    if (running.notice() != null) {
      SandboxTable.clearNotice(db, running.row());
    }
    NewStep.Kind kind =
        terms.harness().equals(Harness.NONE) ? NewStep.Kind.EXEC : NewStep.Kind.BUILD;
    NewStep step =
        new NewStep(kind, caller.name(), plan.text(), plan.note(), null, plan.readOnly());
    ProcessRow process =
        ProcessTable.insert(
            db,
            terms.id(),
            sandbox,
            StepTable.add(db, sandbox, step, now),
            plan.text(),
            plan.background(),
            context.holder(),
            now);
    if (plan.attached() || plan.input() != null) {
      ProcessTable.setTethered(db, terms.id(), true);
    }
    return process;
  }
}
