package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the commands of executions, each under its execution's id. */
public final class ExecutionCommands {
  private final Context context;
  private final Planner planner;
  private final Starter starter;
  private final Onlooker onlooker;

  /**
   * A command as it stands.
   *
   * @param reason why Cubby ended it or lost it
   */
  public record Standing(
      Instant startedAt,
      ProcessStatus status,
      @Nullable Integer exitCode,
      @Nullable String reason) {}

  /**
   * What a command has done so far.
   *
   * @param diagnosis the cause of a failure that its output does not give; else empty
   */
  public record Report(
      @Nullable Integer exitCode,
      StepId step,
      Instant startedAt,
      String diagnosis,
      String stdout,
      String stderr,
      boolean truncated) {}

  ExecutionCommands(Context context, Planner planner, Starter starter, Onlooker onlooker) {
    this.context = context;
    this.planner = planner;
    this.starter = starter;
    this.onlooker = onlooker;
  }

  /** Throws for an argv that could never run. */
  public static void check(List<String> argv) {
    var _ = Planner.words(ExecRequest.program(argv).build());
  }

  /**
   * Starts a command.
   *
   * @param shown what the timeline says in place of its argv, if anything
   * @param alongside records it in the same transaction; nothing runs if that throws
   */
  public void start(
      Caller caller,
      Running sandbox,
      ProcessId id,
      ExecRequest request,
      @Nullable String shown,
      Consumer<Sql> alongside) {
    Plan plan = planner.plan(sandbox.row(), request, false);
    starter.start(
        caller,
        sandbox,
        shown == null ? plan : plan.shownAs(shown),
        new Starter.Terms(id, new Tap(OutputSink.NONE), Harness.NONE, alongside));
  }

  /** Ends a command's whole tree, and does not wait for that. */
  public void stop(Running sandbox, ProcessId id) {
    sandbox.guest().stop(id, Planner.KILL_GRACE);
  }

  /** Empty if it did not start. */
  public Optional<Standing> standing(Sql db, SandboxId sandbox, ProcessId id) {
    return ProcessTable.find(db, sandbox, id)
        .map(process ->
            new Standing(
                process.startedAt(), process.status(), process.exitCode(), process.reason()));
  }

  /** For a command that has ended, whether or not its children have. */
  public void conclude(SandboxRow sandbox, ProcessId id) {
    context
        .store()
        .read(db -> ProcessTable.find(db, sandbox.id(), id))
        .filter(process -> !process.drained())
        .ifPresent(process -> onlooker.after(sandbox, process.step()));
  }

  /**
   * With up to {@code outputBytes} of each stream. Unless {@code wanted}, a short one is not read.
   */
  public Optional<Report> report(
      Sql db, SandboxRow sandbox, ProcessId id, int outputBytes, boolean wanted) {
    return ProcessTable.find(db, sandbox.id(), id)
        .map(process -> {
          Function<OutputStreamName, Excerpt> read =
              stream ->
                  !wanted && process.end().of(stream) <= outputBytes
                      ? new Excerpt("", 0, 0)
                      : Excerpt.summary(db, process, stream, outputBytes);
          Excerpt stdout = read.apply(OutputStreamName.STDOUT);
          Excerpt stderr = read.apply(OutputStreamName.STDERR);
          return new Report(
              process.exitCode(),
              process.step(),
              process.startedAt(),
              String.join(" ", Diagnosis.of(sandbox, process, stdout.text() + stderr.text())),
              stdout.text(),
              stderr.text(),
              stdout.omittedBytes() + stderr.omittedBytes() > 0);
        });
  }
}
