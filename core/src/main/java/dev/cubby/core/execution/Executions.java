package dev.cubby.core.execution;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.paging.Position;
import dev.cubby.core.process.Events;
import dev.cubby.core.process.ExecutionCommands;
import dev.cubby.core.process.Logs;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Balances;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExecutionPage;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What callers can do with executions. Looking at one is not activity; its running is. */
public final class Executions {
  private static final int PAGE = 50;
  private static final Duration START_WAIT = Duration.ofSeconds(2);
  private static final Duration CANCEL_WAIT = Duration.ofSeconds(25);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final ExecutionCommands commands;
  private final Logs logs;
  private final Escort escort;
  private final Runner runner;

  public Executions(
      Context context, Sandboxes sandboxes, ExecutionCommands commands, Logs logs, Escort escort) {
    this.escort = escort;
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.commands = commands;
    this.logs = logs;
    this.runner = new Runner(context, sandboxes, commands, escort);
  }

  /**
   * Stores an execution, which runs once its sandbox is ready. A repeat with the same key returns
   * the first one, whatever has become of the sandbox.
   */
  public Execution execute(Caller caller, String reference, ExecuteRequest request) {
    caller.require(Scope.WRITE);
    Source source = Source.of(request, context.settings());
    Duration wait = wait(request.waitSec());
    SandboxRow sandbox = sandboxes.find(caller, reference);
    IdempotencyKey key = IdempotencyKey.of(sandbox.id(), request.key(), request);
    ExecutionRow execution =
        store
            .read(db -> earlier(db, sandbox, key))
            .orElseGet(() -> {
              new Turns(context).awaitFree(sandbox);
              return store.write(db -> accept(db, caller, sandbox.id(), source, key));
            });
    if (execution.state() == Execution.State.QUEUED) {
      runner.takeUp(execution);
      if (sandbox.status() == SandboxStatus.READY) {
        execution = await(execution, START_WAIT, row -> row.state() != Execution.State.QUEUED);
      }
    }
    return view(sandbox, awaitEnd(execution, wait), true, null);
  }

  /** Stores a command in a transaction of the caller's. Call {@link #takeUp} after the commit. */
  public ProcessId accept(
      Sql db, Caller caller, SandboxId sandbox, PreparedCommand command, Duration timeout) {
    return accept(
            db, caller, sandbox, new Source(null, List.of(), timeout.toMillis(), command), null)
        .id();
  }

  /** Sees an accepted command through, and waits up to {@code patience} for it to begin. */
  public void takeUp(SandboxId sandbox, ProcessId id, Duration patience) {
    ExecutionRow execution = store.read(db -> ExecutionTable.require(db, sandbox, id.value()));
    runner.takeUp(execution);
    var _ = await(execution, patience, row -> row.state() != Execution.State.QUEUED);
  }

  /** Describes an execution as a list does. */
  public Execution glance(Caller caller, String reference, String id) {
    SandboxRow sandbox = sandboxes.find(caller, reference);
    return view(sandbox, find(sandbox, id), false, null);
  }

  /** Describes an execution, once it has ended or {@code waitSec} is over. */
  public Execution get(Caller caller, String reference, String id, @Nullable Double waitSec) {
    SandboxRow sandbox = sandboxes.find(caller, reference);
    return view(sandbox, awaitEnd(find(sandbox, id), wait(waitSec)), true, null);
  }

  public ExecutionPage list(Caller caller, String reference, @Nullable String cursor) {
    Position after = Position.parse(cursor);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    List<ExecutionRow> rows =
        store.read(db -> ExecutionTable.page(db, sandbox.id(), after.rank(), after.id(), PAGE + 1));
    ExecutionRow last = rows.size() > PAGE ? rows.get(PAGE - 1) : null;
    return new ExecutionPage(
        rows.stream().limit(PAGE).map(row -> view(sandbox, row, false, null)).toList(),
        last == null ? null : new Position(last.createdAt(), last.id().value()).cursor());
  }

  /**
   * Ends an execution's whole tree, or keeps it from starting. One that has ended stays as it is.
   */
  public Execution cancel(Caller caller, String reference, String id, boolean dryRun) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    ExecutionRow execution = find(sandbox, id);
    if (dryRun) {
      return view(sandbox, execution, true, wouldLose(sandbox, execution));
    }
    if (!execution.state().isFinal()) {
      store.change(db -> ExecutionTable.cancel(db, execution.id(), caller.name()));
      context.hints().changed(execution.id());
    }
    return view(sandbox, awaitEnd(execution, CANCEL_WAIT), true, null);
  }

  /** Opens an execution's raw output, which goes on until it has ended. */
  public Output open(Caller caller, String reference, String id, @Nullable String cursor) {
    SandboxRow sandbox = sandboxes.find(caller, reference);
    return new Output(caller, sandbox, find(sandbox, id), Logs.checkCursor(cursor));
  }

  /** Takes up the executions that an earlier server left. */
  public void resume() {
    runner.resume();
  }

  /** One pass over an execution's output, for one thread. */
  public final class Output implements Events {
    private final Caller caller;
    private final SandboxRow sandbox;
    private final @Nullable String cursor;
    private ExecutionRow execution;
    private @Nullable Events log;
    private boolean finished;

    private Output(
        Caller caller, SandboxRow sandbox, ExecutionRow execution, @Nullable String cursor) {
      this.caller = caller;
      this.sandbox = sandbox;
      this.execution = execution;
      this.cursor = cursor;
    }

    @Override
    public boolean isFinished() {
      return finished;
    }

    @Override
    public List<OutputEvent> next() {
      if (log == null) {
        execution = await(execution, KEEP_ALIVE, row -> row.state() != Execution.State.QUEUED);
        if (execution.state() == Execution.State.QUEUED) {
          return List.of();
        }
        if (store.read(db -> commands.standing(db, sandbox.id(), execution.id())).isPresent()) {
          log = logs.open(caller, sandbox.id().value(), execution.id().value(), cursor, true);
        }
      }
      if (log != null && !log.isFinished()) {
        return log.next().stream().filter(event -> event.result() == null).toList();
      }
      execution = awaitEnd(execution, KEEP_ALIVE);
      finished = execution.state().isFinal();
      return finished
          ? List.of(
              new OutputEvent(null, null, null, null, null, view(sandbox, execution, false, null)))
          : List.of();
    }
  }

  private Optional<ExecutionRow> earlier(Sql db, SandboxRow sandbox, @Nullable IdempotencyKey key) {
    return Optional.ofNullable(key)
        .flatMap(given -> given.earlier(db, context.now()))
        .map(id -> ExecutionTable.require(db, sandbox.id(), id));
  }

  private ExecutionRow accept(
      Sql db, Caller caller, SandboxId where, Source source, @Nullable IdempotencyKey key) {
    SandboxTable.lock(db, where);
    SandboxRow sandbox = SandboxTable.get(db, where);
    Optional<ExecutionRow> twin = earlier(db, sandbox, key);
    if (twin.isPresent()) {
      return twin.get();
    }
    sandbox.requireUnfinished();
    Balances.requireCredits(db, sandbox, context.now());
    ProcessId id = ProcessId.random();
    Turns.takeLasting(db, sandbox, id.value(), "the execution " + id);
    int limit = context.settings().get(Settings.EXEC_CONCURRENT);
    if (ExecutionTable.countOpen(db, where) >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Sandbox %s already has %d unfinished executions, which is its limit."
              .formatted(where, limit),
          "Wait for one to end, or cancel one.");
    }
    Instant now = context.now();
    SandboxTable.touch(db, where, caller, now);
    ExecutionTable.insert(db, id, where, source, caller, now);
    if (key != null) {
      key.remember(db, id, now);
    }
    return ExecutionTable.require(db, where, id.value());
  }

  private ExecutionRow find(SandboxRow sandbox, String id) {
    return store.read(db ->
        ExecutionTable.require(
            db, sandbox.id(), Texts.withoutNul("The execution's id", id.strip())));
  }

  private ExecutionRow awaitEnd(ExecutionRow execution, Duration patience) {
    return await(execution, patience, row -> row.state().isFinal());
  }

  private ExecutionRow await(
      ExecutionRow execution, Duration patience, Predicate<ExecutionRow> done) {
    return context
        .hints()
        .await(
            execution.id(),
            patience,
            () -> store.read(db -> ExecutionTable.reread(db, execution)),
            done);
  }

  private Duration wait(@Nullable Double waitSec) {
    return Times.wait(context.settings(), requireNonNullElse(waitSec, 0.0));
  }

  private int outputBytes() {
    return context.settings().get(Settings.EXECUTION_OUTPUT).intValue();
  }

  private static String wouldLose(SandboxRow sandbox, ExecutionRow execution) {
    if (execution.state().isFinal()) {
      return "Nothing: it has ended.";
    }
    return sandbox.rules().terminateOnAbort()
        ? "The execution, and its sandbox with all files that were not exported, since that has"
            + " terminateOnAbort."
        : "The execution's processes. The sandbox and its files would stay.";
  }

  private Execution view(
      SandboxRow sandbox, ExecutionRow row, boolean withOutput, @Nullable String wouldLose) {
    Optional<ExecutionCommands.Report> report =
        row.state() == Execution.State.QUEUED
            ? Optional.empty()
            : store.read(db -> commands.report(db, sandbox, row.id(), outputBytes(), withOutput));
    String reason =
        row.state() == Execution.State.QUEUED
            ? store
                .read(db -> escort.whyWait(db, row.id()))
                .orElse("It waits for its sandbox. " + requireNonNullElse(sandbox.reason(), ""))
            : requireNonNullElse(row.reason(), "")
                + " "
                + report.map(ExecutionCommands.Report::diagnosis).orElse("");
    return new Execution(
        row.id().value(),
        row.state(),
        reason.isBlank() ? null : reason.strip(),
        report
            .filter(_ -> row.state().isFinal())
            .map(ExecutionCommands.Report::exitCode)
            .orElse(null),
        report.map(ExecutionCommands.Report::truncated).orElse(false),
        sandbox.id().value(),
        DashboardUrls.execution(context.settings(), sandbox.id(), row.id()),
        report.map(ran -> ran.step().value()).orElse(null),
        row.createdAt(),
        report.map(ExecutionCommands.Report::startedAt).orElse(null),
        row.finishedAt(),
        wouldLose,
        report.filter(_ -> withOutput).map(ExecutionCommands.Report::stdout).orElse(""),
        report.filter(_ -> withOutput).map(ExecutionCommands.Report::stderr).orElse(""));
  }
}
