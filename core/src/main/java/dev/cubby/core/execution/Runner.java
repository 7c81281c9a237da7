package dev.cubby.core.execution;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.process.ExecutionCommands;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees each execution through: waits for its sandbox, starts its command, and records its end. All
 * that it knows is in the store, so the next server goes on where this one stopped.
 */
final class Runner {
  /** How soon a queued execution notices that it was cancelled. */
  private static final Duration BEAT = Duration.ofMillis(250);

  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  /**
   * The guest keeps up to an eighth of a sandbox's processes from its commands, and a tab needs a
   * dozen.
   */
  private static final double CROWDED = 0.82;

  private static final Duration LAST_WORD = Duration.ofSeconds(15);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final ExecutionCommands commands;
  private final Escort escort;
  private final Set<ProcessId> claimed = ConcurrentHashMap.newKeySet();

  private record End(Execution.State state, @Nullable String reason) {}

  private record Look(ExecutionRow execution, Optional<ExecutionCommands.Standing> command) {
    boolean isRunning() {
      return command.filter(standing -> standing.status() == ProcessStatus.RUNNING).isPresent();
    }
  }

  Runner(Context context, Sandboxes sandboxes, ExecutionCommands commands, Escort escort) {
    this.escort = escort;
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.commands = commands;
  }

  /** Takes up every execution that this server should be seeing through and is not. */
  void resume() {
    store.read(db -> ExecutionTable.open(db, context.holder())).forEach(this::takeUp);
  }

  void takeUp(ExecutionRow execution) {
    if (claimed.add(execution.id())) {
      context.background().execute(() -> run(execution));
    }
  }

  private void run(ExecutionRow accepted) {
    try {
      // The server that accepted it may not be its sandbox's holder, and both take it up.
      store.locks().tryTake("run " + accepted.id()).ifPresent(lock -> seeThrough(accepted, lock));
    } finally {
      claimed.remove(accepted.id());
    }
  }

  private void seeThrough(ExecutionRow accepted, Locks.Held lock) {
    try (lock) {
      for (ExecutionRow execution = reread(accepted);
          !execution.state().isFinal();
          execution = reread(accepted)) {
        ExecutionRow seen = execution;
        (seen.state() == Execution.State.QUEUED ? begin(seen) : follow(seen))
            .ifPresent(end -> finish(seen, end));
        context.hints().changed(seen.id());
      }
    }
  }

  /** Empty unless it will never run. */
  private Optional<End> begin(ExecutionRow execution) {
    if (execution.cancelledBy() != null) {
      return Optional.of(cancelled(execution));
    }
    if (!awaitTurn(execution)) {
      return Optional.empty();
    }
    SandboxRow sandbox = sandbox(execution);
    try {
      Caller caller = caller(execution, sandbox);
      if (sandboxes.awaitReady(caller, sandbox, BEAT).status() == SandboxStatus.READY) {
        start(caller, sandboxes.use(caller, sandbox.id().value()), execution);
      }
      return Optional.empty();
    } catch (CubbyException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      Look look = look(execution);
      if (look.command().isPresent() || look.execution().cancelledBy() != null) {
        return Optional.empty();
      }
      return Optional.of(
          withItsSandbox(
              sandbox(execution), "It did not start: " + e.getMessage() + " " + e.next()));
    }
  }

  /** False if it has to wait on. */
  private boolean awaitTurn(ExecutionRow execution) {
    return context
        .hints()
        .await(
            execution.sandbox(),
            LOOK_AGAIN,
            () -> store.read(db -> escort.whyWait(db, execution.id())),
            Optional::isEmpty)
        .isEmpty();
  }

  private void start(Caller caller, Running sandbox, ExecutionRow execution) {
    ProcessId id = execution.id();
    Escort.Outfit outfit = escort.outfit(id, execution.timeout());
    store
        .read(db -> ExecutionTable.source(db, id))
        .ifPresent(source ->
            commands.start(
                caller,
                sandbox,
                id,
                source.in(sandbox.row()).env(outfit.env()).build(),
                source.shown(),
                db -> {
                  if (!ExecutionTable.begin(db, id)) {
                    throw new CubbyException(
                        ErrorCode.CONFLICT, "It is no longer queued.", "Look at its state.");
                  }
                  outfit.alongside().accept(db);
                }));
  }

  /** Empty if there is more to wait for. */
  private Optional<End> follow(ExecutionRow execution) {
    Look look =
        context
            .hints()
            .await(
                execution.id(),
                LOOK_AGAIN,
                () -> look(execution),
                now -> !now.isRunning() || isDue(now));
    if (look.isRunning() && !isDue(look)) {
      noteCrowding(look.execution());
      return Optional.empty();
    }
    return Optional.of(endOf(look.isRunning() ? insist(look.execution()) : look));
  }

  /** A browser that cannot start a thread hangs or crashes, and does not say why. */
  private void noteCrowding(ExecutionRow execution) {
    SandboxRow sandbox = sandbox(execution);
    int limit = sandbox.resources().processes();
    if (execution.reason() == null
        && sandboxes
            .consumption(sandbox)
            .filter(used -> used.processes() >= CROWDED * limit)
            .isPresent()) {
      String reason =
          "The sandbox has come close to its limit of %d processes and threads, at which browsers hang or crash. Open fewer pages at once, or use tabs of the started browser."
              .formatted(limit);
      store.change(db -> ExecutionTable.explain(db, execution.id(), reason));
    }
  }

  private boolean isDue(Look look) {
    return look.execution().cancelledBy() != null
        || look.command()
            .filter(command ->
                command.startedAt().plus(look.execution().timeout()).isBefore(context.now()))
            .isPresent();
  }

  /**
   * Gives the guest a bounded time to end a command. That counts from now, not from the deadline:
   * the command may have ended in time while no server was there to hear of it.
   */
  private Look insist(ExecutionRow execution) {
    if (execution.cancelledBy() != null) {
      context
          .background()
          .execute(() -> {
            SandboxRow sandbox = sandbox(execution);
            Running.of(context, sandboxes.thawed(caller(execution, sandbox), sandbox))
                .ifPresent(running -> commands.stop(running, execution.id()));
          });
    }
    return context
        .hints()
        .await(execution.id(), LAST_WORD, () -> look(execution), now -> !now.isRunning());
  }

  private End endOf(Look look) {
    ExecutionRow execution = look.execution();
    ExecutionCommands.Standing command = look.command().orElse(null);
    if (command == null) {
      return new End(Execution.State.FAILED, "It did not start. Submit it again with a new key.");
    }
    return switch (command.status()) {
      case EXITED ->
          new End(
              Objects.equals(command.exitCode(), 0)
                  ? Execution.State.SUCCEEDED
                  : Execution.State.FAILED,
              null);
      case TIMED_OUT ->
          new End(Execution.State.TIMED_OUT, "It ran for longer than its timeout, and was killed.");
      case STOPPED ->
          execution.cancelledBy() != null || command.reason() == null
              ? cancelled(execution)
              : withItsSandbox(sandbox(execution), command.reason());
      case RUNNING ->
          new End(
              execution.cancelledBy() == null
                  ? Execution.State.TIMED_OUT
                  : Execution.State.CANCELLED,
              "The sandbox did not confirm its end, so its processes may still run.");
      case UNKNOWN ->
          new End(
              Execution.State.FAILED,
              (requireNonNullElse(command.reason(), "")
                      + " Its outcome is unknown; check its effects before you run it again.")
                  .strip());
    };
  }

  private static End cancelled(ExecutionRow execution) {
    return new End(
        Execution.State.CANCELLED,
        execution.cancelledBy() == null
            ? "Its command was stopped."
            : "Cancelled by %s.".formatted(execution.cancelledBy()));
  }

  /** A sandbox's lifetime times out what is in it, and its stop cancels that. */
  private static End withItsSandbox(SandboxRow sandbox, String reason) {
    SandboxStatus ending = sandbox.isOver() ? sandbox.ending() : null;
    return new End(
        ending == SandboxStatus.EXPIRED
            ? Execution.State.TIMED_OUT
            : ending == SandboxStatus.TERMINATED
                ? Execution.State.CANCELLED
                : Execution.State.FAILED,
        reason);
  }

  /** The sandbox ends first, so that whoever sees the abort can start nothing more in it. */
  private void finish(ExecutionRow execution, End end) {
    SandboxRow sandbox = sandbox(execution);
    boolean aborted =
        end.state() == Execution.State.TIMED_OUT || end.state() == Execution.State.CANCELLED;
    boolean terminates = aborted && sandbox.rules().terminateOnAbort();
    if (terminates) {
      sandboxes.terminate(
          sandbox.id(),
          "The execution %s %s, and the sandbox has terminateOnAbort."
              .formatted(
                  execution.id(),
                  end.state() == Execution.State.TIMED_OUT ? "timed out" : "was cancelled"));
    } else {
      commands.conclude(sandbox, execution.id());
    }
    String reason =
        Stream.of(
                end.reason(),
                escort.conclude(execution.id(), end.state()).orElse(null),
                terminates && !sandbox.isOver() ? "That ended its sandbox too." : null,
                end.state() == Execution.State.SUCCEEDED ? null : execution.reason())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    store.change(db -> {
      ExecutionTable.finish(db, execution.id(), end.state(), reason, context.now());
      Turns.release(db, execution.id().value());
    });
    context.hints().changed(sandbox.id());
  }

  private Look look(ExecutionRow execution) {
    return store.read(db ->
        new Look(
            ExecutionTable.reread(db, execution),
            commands.standing(db, execution.sandbox(), execution.id())));
  }

  private ExecutionRow reread(ExecutionRow execution) {
    return store.read(db -> ExecutionTable.reread(db, execution));
  }

  private SandboxRow sandbox(ExecutionRow execution) {
    return store.read(db -> SandboxTable.get(db, execution.sandbox()));
  }

  private static Caller caller(ExecutionRow execution, SandboxRow sandbox) {
    return new Caller(sandbox.project(), execution.actor(), Scope.WRITE, execution.conversation());
  }
}
