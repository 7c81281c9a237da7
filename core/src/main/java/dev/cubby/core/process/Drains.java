package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.log.Journal;
import dev.cubby.core.log.Origin;
import dev.cubby.core.log.Transcript;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.SandboxStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drains each command's events from its guest into the store. Output is acknowledged only once it
 * is stored, so a server that dies loses none: the next one attaches where the store ends.
 */
final class Drains {
  private static final int MAX_LATECOMERS = 32;
  private static final Logger LOG = LoggerFactory.getLogger(Drains.class);
  private static final Duration RETRY = Duration.ofMillis(500);

  /** How long output that may be a secret's beginning waits for the rest. */
  private static final Duration MASK_PATIENCE = Duration.ofSeconds(5);

  /** Likewise, where someone may be waiting for the echo of a key. */
  private static final Duration TERMINAL_MASK_PATIENCE = Duration.ofMillis(150);

  private final Context context;
  private final Store store;
  private final Journal journal;
  private final OutputLog log;
  private final WriteTurns turns = new WriteTurns();
  private final Set<ProcessId> claimed = ConcurrentHashMap.newKeySet();
  private final Map<ProcessId, List<Tap>> latecomers = new ConcurrentHashMap<>();

  Drains(Context context, Journal journal) {
    this.journal = journal;
    this.context = context;
    this.store = context.store();
    this.log = new OutputLog(context.settings());
  }

  /**
   * Records a command, starts it, and drains it in the background.
   *
   * @param afterwards runs once its whole tree is gone, unless this server ends first
   * @throws CubbyException if the guest refused; then nothing ran
   */
  ProcessRow spawn(
      ProcessId id,
      Supplier<ProcessStream> start,
      Supplier<ProcessRow> record,
      Tap tap,
      Harness harness,
      Consumer<ProcessRow> afterwards) {
    claimed.add(id); // Before the row exists, or resume() could find it and call it lost.
    boolean draining = false;
    try {
      ProcessRow process = record.get();
      ProcessStream stream = open(process, start, harness);
      tap.began(stream.pid());
      context
          .background()
          .execute(() -> {
            run(process, stream, tap, harness);
            afterwards.accept(process);
          });
      draining = true;
      return process;
    } finally {
      if (!draining) {
        claimed.remove(id);
      }
    }
  }

  /** Gives a running command's further output to one more tap, until {@link #leave}. */
  void join(ProcessId id, Tap tap) {
    latecomers.merge(
        id,
        List.of(tap),
        (old, one) -> {
          if (old.size() >= MAX_LATECOMERS) {
            throw new CubbyException(
                ErrorCode.NO_CAPACITY,
                "The command has its limit of %d connections.".formatted(MAX_LATECOMERS),
                "Disconnect one.");
          }
          return Stream.concat(old.stream(), one.stream()).toList();
        });
  }

  /** False if another server drains it, or has taken it over. */
  boolean isOwn(ProcessId id) {
    return store.read(db -> ProcessTable.isDrainedBy(db, id, context.holder()));
  }

  void leave(ProcessId id, Tap tap) {
    latecomers.computeIfPresent(
        id,
        (_, old) -> {
          List<Tap> rest = old.stream().filter(other -> !other.equals(tap)).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  /** Takes up every command that this server should be draining and is not. */
  void resume(Function<ProcessId, Harness> harnesses) {
    if (store.read(db -> ProcessTable.hasOrphans(db, context.now()))) {
      store.change(db -> ProcessTable.adoptOrphans(db, context.holder(), context.now()));
    }
    for (ProcessRow process : store.read(db -> ProcessTable.undrained(db, context.holder()))) {
      if (!claimed.contains(process.id())) {
        Harness harness = harnesses.apply(process.id());
        claimed.add(process.id());
        context.background().execute(() -> adopt(process, harness));
      }
    }
  }

  /** Ends a command that has lost its caller or its input, and would wait for them for ever. */
  void cutLoose(ProcessRow process) {
    store.change(db ->
        ProcessTable.explain(
            db,
            process.id(),
            "It was stopped, since the server lost its attached caller or the rest of its input."));
    store
        .read(db -> SandboxTable.find(db, process.sandbox()))
        .flatMap(found -> Running.of(context, found))
        .ifPresent(sandbox -> sandbox.guest().stop(process.id(), Planner.KILL_GRACE));
  }

  private void adopt(ProcessRow process, Harness harness) {
    try {
      if (process.tethered() && process.isRunning()) {
        cutLoose(process);
      }
    } catch (CubbyException e) {
      LOG.debug("Command {} could not be stopped", process.id(), e);
    } finally {
      run(process, null, new Tap(OutputSink.NONE), harness);
    }
  }

  private ProcessStream open(ProcessRow process, Supplier<ProcessStream> start, Harness harness) {
    try {
      harness.before(process.id());
    } catch (RuntimeException e) {
      store.settle(db -> ProcessTable.retract(db, process));
      throw e;
    }
    try {
      return start.get();
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.UNAVAILABLE) {
        store.settle(db -> ProcessTable.retract(db, process));
        throw e;
      }
      throw new CubbyException(
          e.code(),
          "%s It is not known whether the command started.".formatted(e.getMessage()),
          "Check the sandbox's status and command %s before you run it again."
              .formatted(process.id()),
          e);
    }
  }

  private void run(ProcessRow started, @Nullable ProcessStream opened, Tap tap, Harness harness) {
    try {
      boolean done = opened != null && despiteTheStore(() -> drain(started, opened, tap, harness));
      while (!done && !Thread.currentThread().isInterrupted()) {
        done = despiteTheStore(() -> reattach(started, tap, harness));
        if (!done) {
          Thread.sleep(RETRY);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // The next server takes it up.
    } finally {
      claimed.remove(started.id());
    }
  }

  /** While the store is away the guest keeps the output, and the tap must not be lost. */
  private static boolean despiteTheStore(BooleanSupplier attempt) {
    try {
      return attempt.getAsBoolean();
    } catch (IllegalStateException e) {
      if (!Store.isAway(e)) {
        throw e;
      }
      LOG.debug("A command's output waits for the store", e);
      return false;
    }
  }

  private boolean reattach(ProcessRow started, Tap tap, Harness harness) {
    ProcessRow process = store.read(db -> ProcessTable.reread(db, started));
    SandboxRow sandbox = store.read(db -> SandboxTable.find(db, process.sandbox())).orElseThrow();
    Optional<Running> running = Running.of(context, sandbox);
    if (process.drained() || !isOwn(process.id())) {
      return true;
    }
    if (sandbox.status() == SandboxStatus.FROZEN) {
      return false;
    }
    if (running.isEmpty()) {
      boolean intended = sandbox.isOver() && sandbox.status() != SandboxStatus.INTERRUPTED;
      abandon(
          process,
          intended ? ProcessStatus.STOPPED : ProcessStatus.UNKNOWN,
          intended
              ? "It ended with its sandbox. " + sandbox.reason()
              : "The sandbox lost its processes while it ran.");
      return true;
    }
    try {
      return drain(
          process, running.get().guest().attach(process.id(), process.end()), tap, harness);
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.NOT_FOUND) {
        abandon(process, ProcessStatus.UNKNOWN, "The sandbox no longer knows it.");
      }
      return e.code() == ErrorCode.NOT_FOUND;
    }
  }

  /** Returns whether it got to the end; if not, the connection was lost. */
  private boolean drain(ProcessRow process, ProcessStream unmasked, Tap tap, Harness harness) {
    try (ProcessStream stream =
            new MaskedStream(
                unmasked,
                () -> context.vault().mask(process.sandbox()),
                tap.isTerminal() ? TERMINAL_MASK_PATIENCE : MASK_PATIENCE);
        Transcript transcript = process.background() ? transcribe(process) : null) {
      OutputCursor end = process.end();
      while (true) {
        Batch batch = Batch.read(stream, turns.length(process.sandbox()));
        // First, so that whoever sees the exit in the store has had all the output before it.
        batch.outputs().forEach(tap::accept);
        latecomers
            .getOrDefault(process.id(), List.of())
            .forEach(late -> batch.outputs().forEach(late::accept));
        if (transcript != null) {
          batch.outputs().forEach(output -> transcript.accept(output.stream(), output.bytes()));
        }
        OutputCursor from = end;
        ProcessEvent.Exited exit = batch.exited();
        if (exit == null || harness.equals(Harness.NONE)) {
          end =
              turns.take(
                  process.sandbox(), () -> store.write(db -> save(db, process, from, batch)));
        } else {
          end = store.write(db -> log.append(db, process, from, batch.outputs()));
          Optional<String> remark = harness.after(process.id(), exit);
          store.change(db -> {
            remark.ifPresent(text -> ProcessTable.explain(db, process.id(), text));
            saveEnd(db, process, batch);
          });
        }
        context.hints().changed(process.id());
        if (batch.drained()) {
          stream.release();
          return true;
        }
        stream.acknowledge(end);
      }
    } catch (CubbyException e) {
      LOG.debug("Lost the connection to command {}", process.id(), e);
      return false;
    }
  }

  private Transcript transcribe(ProcessRow process) {
    SandboxRow sandbox = store.read(db -> SandboxTable.find(db, process.sandbox())).orElseThrow();
    LogEntry.Source source =
        process.service() == null ? LogEntry.Source.PROCESS : LogEntry.Source.SERVICE;
    return journal.transcribe(
        new Origin(sandbox.project(), sandbox.id(), source, process.service(), process.id()));
  }

  private OutputCursor save(Sql db, ProcessRow process, OutputCursor from, Batch batch) {
    saveEnd(db, process, batch);
    return batch.outputs().isEmpty() ? from : log.append(db, process, from, batch.outputs());
  }

  private void saveEnd(Sql db, ProcessRow process, Batch batch) {
    ProcessEvent.Exited exit = batch.exited();
    if (exit != null) {
      ProcessStatus status =
          exit.timedOut()
              ? ProcessStatus.TIMED_OUT
              : exit.stopped() ? ProcessStatus.STOPPED : ProcessStatus.EXITED;
      Duration runTime =
          Collections.min(
              List.of(exit.runTime(), Duration.between(process.startedAt(), context.now())));
      ProcessTable.finish(
          db, process, status, exit.code(), exit.outOfMemory(), process.startedAt().plus(runTime));
      if (exit.code() != 0 && !exit.stopped()) {
        Diagnosis.ofRefusals(StepTable.refusals(db, process.step(), Diagnosis.REFUSALS_TOLD))
            .ifPresent(refusal -> ProcessTable.setRefusal(db, process.id(), refusal));
      }
      if (!process.background() && process.isRunning()) {
        SandboxTable.touch(db, process.sandbox(), context.now());
      }
    }
    if (batch.drained()) {
      ProcessTable.markDrained(db, process.id());
      if (exit == null) { // Changes nothing unless the guest never told of the exit.
        ProcessTable.finish(db, process, ProcessStatus.UNKNOWN, null, false, context.now());
      }
    }
  }

  /** A command whose end Cubby had announced is stopped, for that reason. */
  private void abandon(ProcessRow process, ProcessStatus status, String reason) {
    String announced = process.reason();
    store.change(db -> {
      ProcessTable.explain(db, process.id(), requireNonNullElse(announced, reason));
      ProcessTable.finish(
          db,
          process,
          announced == null ? status : ProcessStatus.STOPPED,
          null,
          false,
          context.now());
      ProcessTable.markDrained(db, process.id());
    });
    context.hints().changed(process.id());
  }
}
