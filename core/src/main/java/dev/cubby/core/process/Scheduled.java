package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What calls on a command need to know of the execution that starts it, if there is one. */
final class Scheduled {
  private Scheduled() {}

  private record Standing(Execution.State state, @Nullable String reason) {}

  static void awaitBeginning(Context context, SandboxId sandbox, ProcessId id, long deadline) {
    await(context, sandbox, id, deadline, state -> state != Execution.State.QUEUED);
  }

  /**
   * An execution may have work to do after its command, such as a snapshot. Returns why that
   * failed.
   */
  static Optional<String> awaitEnd(
      Context context, SandboxId sandbox, ProcessId id, long deadline) {
    return await(context, sandbox, id, deadline, Execution.State::isFinal)
        .filter(execution -> execution.state() == Execution.State.SUCCEEDED)
        .map(Standing::reason);
  }

  /** Why an execution has no command. */
  static Optional<CubbyException> absence(Sql db, SandboxId sandbox, ProcessId id) {
    return find(db, sandbox, id)
        .map(execution ->
            execution.state().isFinal()
                ? CubbyException.notFound(
                    "Command %s never ran. %s"
                        .formatted(id, requireNonNullElse(execution.reason(), ""))
                        .strip(),
                    "Mend that, and submit it again.")
                : new CubbyException(
                    ErrorCode.BUSY,
                    "Command %s has not begun: it waits for its sandbox or its turn.".formatted(id),
                    "Wait for it again; do not submit it again. The sandbox's status shows any"
                        + " progress."));
  }

  private static Optional<Standing> await(
      Context context,
      SandboxId sandbox,
      ProcessId id,
      long deadline,
      Predicate<Execution.State> done) {
    return context
        .hints()
        .await(
            id,
            Duration.ofNanos(deadline - System.nanoTime()),
            () -> context.store().read(db -> find(db, sandbox, id)),
            execution -> execution.map(Standing::state).map(done::test).orElse(true));
  }

  private static Optional<Standing> find(Sql db, SandboxId sandbox, ProcessId id) {
    return db.select(
            "SELECT state, reason FROM executions WHERE id = ? AND sandbox_id = ?", id, sandbox)
        .first(row ->
            new Standing(Execution.State.valueOf(row.text("state")), row.textOrNull("reason")));
  }
}
