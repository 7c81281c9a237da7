package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the commands of services. They are Cubby's doing, so they are no activity and get no
 * checkpoint.
 */
public final class ServiceCommands {
  private static final int READ_BYTES = 8 << 10;
  private static final int LAST_LINES = 6;

  private final Context context;
  private final Planner planner;
  private final Drains drains;

  /**
   * One run of a service's command.
   *
   * @param failed an earlier run whose step this one takes over, so that retries do not flood the
   *     timeline
   */
  public record Run(String service, ExecRequest request, @Nullable ProcessId failed) {}

  ServiceCommands(Context context, Planner planner, Drains drains) {
    this.context = context;
    this.planner = planner;
    this.drains = drains;
  }

  /** Throws for a command that could never run. */
  public static void check(String cmd) {
    var _ = Planner.words(ExecRequest.shell(cmd).build());
  }

  /**
   * Starts a command in the background.
   *
   * @param alongside records it in the same transaction; nothing runs if that throws
   */
  public void start(Running sandbox, Run run, BiConsumer<Sql, ProcessId> alongside) {
    Plan plan = planner.plan(sandbox.row(), run.request(), false);
    ProcessId id = ProcessId.random();
    drains.spawn(
        id,
        () -> Starter.spawn(sandbox, plan.command(), id),
        () ->
            context
                .store()
                .write(db -> {
                  ProcessRow process = record(db, sandbox.row().id(), id, run, plan);
                  alongside.accept(db, id);
                  return process;
                }),
        new Tap(OutputSink.NONE),
        Harness.NONE,
        _ -> {});
  }

  /** Ends a command's whole tree, and does not wait for that. */
  public void stop(Running sandbox, ProcessId id) {
    sandbox.guest().stop(id, Planner.KILL_GRACE);
  }

  /** How a command ended, with the last that it wrote. */
  public String describeEnd(SandboxId sandbox, ProcessId id) {
    return context
        .store()
        .read(db ->
            ProcessTable.find(db, sandbox, id)
                .map(process -> describeEnd(db, process))
                .orElse("Its command did not start."));
  }

  private static String describeEnd(Sql db, ProcessRow process) {
    if (process.status() != ProcessStatus.EXITED) {
      return requireNonNullElse(process.reason(), "Its command was stopped.");
    }
    OutputStreamName stream =
        process.end().stderr() > 0 ? OutputStreamName.STDERR : OutputStreamName.STDOUT;
    // A stack's frames would push out the error that they follow.
    List<String> lines =
        Excerpt.tail(db, process, stream, READ_BYTES, 0)
            .text()
            .lines()
            .filter(line -> !line.isBlank() && !line.stripLeading().startsWith("at "))
            .toList();
    String words =
        lines.stream()
            .skip(Math.max(0, lines.size() - LAST_LINES))
            .map(line -> Texts.abbreviate(line, 200))
            .collect(Collectors.joining("\n"));
    return (process.outOfMemory()
            ? "Its command ran out of memory."
            : "Its command exited with code %d.".formatted(process.exitCode()))
        + (process.refusal() == null ? "" : " " + process.refusal())
        + (words.isEmpty() ? "" : "\n" + words);
  }

  private ProcessRow record(Sql db, SandboxId sandbox, ProcessId id, Run run, Plan plan) {
    Instant now = context.now();
    NewStep first =
        NewStep.begun(NewStep.Kind.SERVICE, NewStep.CUBBY, run.service() + ": " + plan.text());
    StepTable.Added step =
        Optional.ofNullable(run.failed())
            .flatMap(failed -> ProcessTable.vacate(db, sandbox, failed))
            .orElseGet(() -> StepTable.add(db, sandbox, first, now));
    StepTable.reopen(db, step.id());
    return ProcessTable.setService(
        db,
        ProcessTable.insert(db, id, sandbox, step, plan.text(), true, context.holder(), now),
        run.service());
  }
}
