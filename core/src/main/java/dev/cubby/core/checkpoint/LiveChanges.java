package dev.cubby.core.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.SandboxDisk;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Compares a disk as it is now with a snapshot. Where that takes a long copy, it goes on after the
 * call, and the same question asked again gets its answer.
 */
final class LiveChanges {
  private static final Executor WHEN_STALE = CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES);

  private final Context context;
  private final Machine machine;
  private final SnapshotKeeper keeper;
  private final Differences differences;
  private final Map<SandboxId, Pending> pending = new ConcurrentHashMap<>();

  private record Question(long steps, @Nullable SnapshotId from, int maxPaths, int maxTextBytes) {}

  private record Pending(Question question, CompletableFuture<Changes> answer) {}

  LiveChanges(Context context, Machine machine, SnapshotKeeper keeper) {
    this.context = context;
    this.machine = machine;
    this.keeper = keeper;
    this.differences = new Differences(machine, keeper);
  }

  /** One comparison runs for a sandbox at a time. */
  Changes since(SandboxRow sandbox, @Nullable SnapshotId from, int maxPaths, int maxTextBytes) {
    Question question = new Question(sandbox.steps(), from, maxPaths, maxTextBytes);
    long deadline = System.nanoTime() + context.settings().get(Settings.WAIT).toNanos();
    while (true) {
      Pending running =
          requireNonNull(
              pending.compute(
                  sandbox.id(),
                  (_, old) ->
                      old == null || (old.answer().isDone() && !old.question().equals(question))
                          ? ask(sandbox, question)
                          : old));
      if (!Futures.await(
          running.answer().handle((_, _) -> true),
          Duration.ofNanos(deadline - System.nanoTime()))) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "The disk of sandbox %s is large, and is still being compared.".formatted(sandbox.id()),
            "Make the same call again, with no other step in between.");
      }
      if (running.question().equals(question)) {
        pending.remove(sandbox.id(), running);
        Futures.await(running.answer(), Duration.ZERO);
        return running.answer().join();
      }
    }
  }

  private Pending ask(SandboxRow sandbox, Question question) {
    Pending asked =
        new Pending(
            question,
            CompletableFuture.supplyAsync(() -> compare(sandbox, question), context.background()));
    var _ =
        asked.answer().whenCompleteAsync((_, _) -> pending.remove(sandbox.id(), asked), WHEN_STALE);
    return asked;
  }

  private Changes compare(SandboxRow sandbox, Question question) {
    SandboxDisk disk = sandbox.disk();
    if (!disk.made()) {
      return differences.between(
          question.from(), disk.last(), question.maxPaths(), question.maxTextBytes());
    }
    return keeper.scratch(
        sandbox.project(),
        sandbox.image(),
        now -> {
          machine.snapshots().take(now, disk.id(), disk.last());
          context.store().change(db -> SnapshotTable.markReady(db, now));
          return differences.between(
              question.from(), now, question.maxPaths(), question.maxTextBytes());
        });
  }
}
