package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.guest.Guest;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.log.Journal;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Mask;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessInfo;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProcessList;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What callers can do with commands. Every front runs them through this. */
public final class Processes {
  private static final int LISTED = 20;

  private static final Duration READY_POLL = Duration.ofMillis(25);
  private static final Duration DRAIN_WAIT = Duration.ofMillis(150);
  private static final Duration ACTIVITY_BEAT = Duration.ofSeconds(1);

  /** Even a call that asks not to wait gives a parked sandbox this long to wake. */
  private static final Duration WAKE_WAIT = Duration.ofSeconds(3);

  private static final Duration STOP_WAIT = Planner.KILL_GRACE.plusSeconds(5);
  private static final Duration INPUT_PATIENCE = Duration.ofSeconds(10);

  /** From about here on, the guest cuts a listed command line. */
  private static final int CUT_COMMAND_BYTES = 500;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Planner planner;
  private final Drains drains;
  private final Starter starter;
  private final Onlooker onlooker;
  private final Attachments attachments;

  /** {@code machineEnv} leads tools in a sandbox to this machine's mirrors and certificates. */
  public Processes(
      Context context,
      Sandboxes sandboxes,
      Keys keys,
      Map<String, String> machineEnv,
      Journal journal,
      Onlooker onlooker) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.planner = new Planner(context, machineEnv);
    this.drains = new Drains(context, journal);
    this.starter = new Starter(context, drains, onlooker);
    this.onlooker = onlooker;
    this.attachments = new Attachments(context, sandboxes, keys, planner, starter);
  }

  /** Runs a command and waits for its end or readiness. It goes on whatever becomes of the call. */
  public ExecResult exec(Caller caller, String reference, ExecRequest request) {
    long began = System.nanoTime();
    Duration wait = Times.wait(context.settings(), request.waitSec());
    Readiness readiness = new Readiness(request);
    Results.checkTail(request.tailBytes());
    Planner.check(request);
    Running sandbox = sandboxes.use(caller, reference, Collections.max(List.of(wait, WAKE_WAIT)));
    readiness.lookBefore(sandbox.guest());
    Plan plan = planner.plan(sandbox.row(), request, false);
    ProcessRow process =
        starter.start(caller, sandbox, plan, new Tap(OutputSink.NONE), Harness.NONE);
    long deadline = began + wait.toNanos();
    Boolean ready = readiness.isAsked() ? awaitReady(sandbox, process, readiness, deadline) : null;
    Duration left =
        process.background() ? Duration.ZERO : Duration.ofNanos(deadline - System.nanoTime());
    String notice =
        Stream.of(sandbox.notice(), readiness.notice())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    ProcessRow returned = awaitReturn(sandbox, process, left);
    starter.outlasts(sandbox, plan, returned);
    return result(
        sandbox.row(),
        returned,
        request.tailBytes(),
        new Results.Remarks(notice.isEmpty() ? null : notice, ready));
  }

  /** Runs a foreground command as a build, in a sandbox that the caller may use. */
  public ExecResult build(
      Caller caller, Running sandbox, ExecRequest request, Duration wait, Harness harness) {
    Plan plan = planner.plan(sandbox.row(), request, false);
    ProcessRow process = starter.start(caller, sandbox, plan, new Tap(OutputSink.NONE), harness);
    return result(
        sandbox.row(),
        awaitReturn(sandbox, process, wait),
        null,
        new Results.Remarks(sandbox.notice(), null));
  }

  public Followers followers() {
    return new Followers(context, sandboxes, planner, starter, drains);
  }

  public Attachments attachments() {
    return attachments;
  }

  /**
   * Waits for a command to end. This also works after its sandbox has. For a caller that may act,
   * blocking on a running command is activity, as waiting for a foreground one is.
   */
  public ExecResult await(
      Caller caller,
      String reference,
      String execId,
      @Nullable Double waitSec,
      @Nullable Integer tailBytes) {
    Results.checkTail(tailBytes);
    SandboxId id = sandboxes.find(caller, reference).id();
    long deadline = System.nanoTime() + Times.wait(context.settings(), waitSec).toNanos();
    Scheduled.awaitBeginning(context, id, new ProcessId(execId.strip()), deadline);
    SandboxRow sandbox = sandboxes.find(caller, id.value());
    ProcessRow process = find(store, sandbox, execId);
    if (process.isRunning() && deadline - System.nanoTime() > 0) {
      sandboxes.thawed(caller, sandbox);
    }
    while (process.isRunning() && deadline - System.nanoTime() > 0) {
      if (caller.may(Scope.WRITE)) {
        store.change(db -> SandboxTable.touch(db, sandbox.id(), context.now()));
      }
      process =
          awaitEnd(
              process,
              Duration.ofNanos(Math.min(deadline - System.nanoTime(), ACTIVITY_BEAT.toNanos())));
    }
    String afterwards = Scheduled.awaitEnd(context, id, process.id(), deadline).orElse(null);
    return result(sandbox, process, tailBytes, new Results.Remarks(afterwards, null));
  }

  public ProcessList list(Caller caller, String reference) {
    SandboxRow sandbox = sandboxes.find(caller, reference);
    List<ProcessRow> rows = store.read(db -> ProcessTable.recent(db, sandbox.id(), LISTED));
    Map<ProcessId, List<ProcessInfo.Child>> children =
        Running.of(context, sandbox).map(running -> running.guest().processes()).orElse(Map.of());
    return new ProcessList(
        rows.stream()
            .map(row ->
                new ProcessInfo(
                    row.id().value(),
                    row.command(),
                    row.status(),
                    row.exitCode(),
                    row.background(),
                    row.startedAt(),
                    row.finishedAt(),
                    masked(sandbox, children.getOrDefault(row.id(), List.of()))))
            .toList());
  }

  /** Feeds a command's standard input, and returns its state without output. */
  public ExecResult write(
      Caller caller, String reference, String execId, ProcessInputRequest request) {
    caller.require(Scope.WRITE);
    boolean close = Objects.equals(request.close(), true);
    if (request.input() == null && !close) {
      throw CubbyException.invalid(
          "There is nothing to write.", "Pass input, or close to end the command's input.");
    }
    SandboxRow sandbox = sandboxes.thawed(caller, sandboxes.find(caller, reference));
    ProcessRow process = find(store, sandbox, execId);
    byte[] input = requireNonNullElse(request.input(), "").getBytes(UTF_8);
    store.change(db -> SandboxTable.touch(db, sandbox.id(), caller, context.now()));
    boolean taken =
        Running.of(context, sandbox)
            .filter(running -> running.guest().write(process.id(), input, close, INPUT_PATIENCE))
            .isPresent();
    if (!taken && input.length > 0) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Command %s %s, so nothing was written."
              .formatted(
                  process.id(), process.isRunning() ? "has no open standard input" : "has ended"),
          "Start it in the background with no stdin, or with keepStdinOpen, to write to it later.");
    }
    return Results.bare(sandbox, process, Results.Remarks.NONE, context.now());
  }

  /** Ends a command's whole tree, leftover children included: TERM, then KILL. Safe to repeat. */
  public ExecResult stop(
      Caller caller, String reference, String execId, boolean dryRun, @Nullable Integer tailBytes) {
    caller.require(Scope.WRITE);
    Results.checkTail(tailBytes);
    SandboxRow found = sandboxes.find(caller, reference);
    SandboxRow sandbox = dryRun ? found : sandboxes.thawed(caller, found);
    ProcessRow process = find(store, sandbox, execId);
    Optional<Guest> guest =
        Running.of(context, sandbox).filter(_ -> !process.drained()).map(Running::guest);
    if (dryRun) {
      List<ProcessInfo.Child> children =
          guest.map(live -> live.processes().get(process.id())).orElse(List.of());
      return Results.dryRun(sandbox, process, masked(sandbox, children), context.now());
    }
    if (guest.isPresent()) {
      store.change(db -> {
        SandboxTable.touch(db, sandbox.id(), caller, context.now());
        StepTable.add(
            db,
            sandbox.id(),
            NewStep.done(NewStep.Kind.KILL, caller.name(), "Stop " + process.command()),
            context.now());
      });
      guest.get().stop(process.id(), Planner.KILL_GRACE);
    }
    return result(
        sandbox, await(process, STOP_WAIT, ProcessRow::drained), tailBytes, Results.Remarks.NONE);
  }

  public ExecutionCommands forExecutions() {
    return new ExecutionCommands(context, planner, starter, onlooker);
  }

  public ServiceCommands forServices() {
    return new ServiceCommands(context, planner, drains);
  }

  /** Drains the commands that an earlier server left running. */
  public void resume(Function<ProcessId, Harness> harnesses) {
    drains.resume(harnesses);
  }

  static ProcessRow find(Store store, SandboxRow sandbox, String execId) {
    ProcessId id = new ProcessId(execId.strip());
    return store
        .read(db -> ProcessTable.find(db, sandbox.id(), id))
        .orElseThrow(() ->
            store
                .read(db -> Scheduled.absence(db, sandbox.id(), id))
                .orElseGet(() ->
                    CubbyException.notFound(
                        "Sandbox %s has no command %s.".formatted(sandbox.id(), id),
                        "List its processes to see their ids.")));
  }

  private List<ProcessInfo.Child> masked(SandboxRow sandbox, List<ProcessInfo.Child> children) {
    Mask mask = context.vault().mask(sandbox.project());
    return children.stream()
        .map(child ->
            new ProcessInfo.Child(
                child.pid(),
                child.command().getBytes(UTF_8).length < CUT_COMMAND_BYTES
                    ? mask.apply(child.command())
                    : mask.applyToCut(child.command())))
        .toList();
  }

  private boolean awaitReady(
      Running sandbox, ProcessRow process, Readiness readiness, long deadline) {
    while (true) {
      ProcessRow latest = await(process, READY_POLL, ProcessRow::drained);
      boolean ready = readiness.isMet(store, sandbox.guest(), latest);
      if (ready || latest.drained() || System.nanoTime() - deadline >= 0) {
        return ready;
      }
    }
  }

  /** A command that outlasts its call gets a checkpoint now, before other steps mix with it. */
  private ProcessRow awaitReturn(Running sandbox, ProcessRow process, Duration patience) {
    ProcessRow latest = awaitEnd(process, patience);
    if (latest.isRunning() && sandbox.row().disk().checkpoints()) {
      store.change(db -> StepDisks.setReturned(db, process.step(), true));
      context.hints().changed(StepDisks.DUE);
    }
    return latest;
  }

  /** The end of its tree follows a command's own by a moment, unless it has left children. */
  private ProcessRow awaitEnd(ProcessRow process, Duration patience) {
    ProcessRow latest = await(process, patience, row -> !row.isRunning());
    return latest.isRunning() || latest.drained()
        ? latest
        : await(process, DRAIN_WAIT, ProcessRow::drained);
  }

  private ProcessRow await(ProcessRow process, Duration patience, Predicate<ProcessRow> done) {
    return context
        .hints()
        .await(
            process.id(), patience, () -> store.read(db -> ProcessTable.reread(db, process)), done);
  }

  private ExecResult result(
      SandboxRow sandbox,
      ProcessRow process,
      @Nullable Integer tailBytes,
      Results.Remarks remarks) {
    return store.read(
        db -> Results.withOutput(db, sandbox, process, tailBytes, remarks, context.now()));
  }
}
