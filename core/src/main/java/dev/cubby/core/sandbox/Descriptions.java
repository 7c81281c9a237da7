package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what callers are told of a sandbox, from the store and the machine. */
record Descriptions(Context context, Machine machine, Wiring wiring, Instructions instructions) {
  private static final int RECENT_STEPS = 30;
  private static final int PATHS_IN_STATUS = 5;
  private static final String ONLY_WHILE_CHEAP =
      "This machine copies files to take a checkpoint, so automatic ones are taken only while that"
          + " is cheap.";

  Sandbox status(Caller caller, SandboxRow row) {
    List<Step> steps =
        context
            .store()
            .read(
                db -> StepTable.page(db, row.id(), row.steps() + 1, RECENT_STEPS, PATHS_IN_STATUS))
            .steps()
            .reversed();
    return Views.of(
        row,
        caller,
        context,
        wiring.show(row, true),
        new Views.Extras(
            null,
            null,
            checkpointNotice(row),
            limitations(row),
            Views.usage(row, consumption(row)),
            steps,
            instructions.read()));
  }

  Sandbox started(Caller caller, SandboxRow sandbox, boolean created, @Nullable String notice) {
    return Views.of(
        sandbox,
        caller,
        context,
        wiring.show(sandbox, false),
        new Views.Extras(
            created, notice, null, limitations(sandbox), null, null, instructions.read()));
  }

  Sandbox view(Caller caller, SandboxRow row) {
    return Views.of(row, caller, context, wiring.show(row, false), Views.Extras.NONE);
  }

  Sandbox view(Caller caller, SandboxRow row, boolean created) {
    return Views.of(
        row,
        caller,
        context,
        wiring.show(row, false),
        new Views.Extras(created, null, null, null, null, null, null));
  }

  Optional<Consumption> consumption(SandboxRow row) {
    boolean started = row.status() == SandboxStatus.READY || row.status() == SandboxStatus.FROZEN;
    return started ? ifAnswered(() -> machine.runtime().consumption(row.id())) : Optional.empty();
  }

  String wouldLose(SandboxRow row) {
    if (row.isOver() || !row.everReady()) {
      return "Nothing: it has no files or processes.";
    }
    if (row.disk().workspace() != null) {
      return "All its running processes and unnamed checkpoints. Its files would stay, in the workspace %s."
          .formatted(row.disk().workspace());
    }
    return "All its running processes and unnamed checkpoints, and every file that it has changed over its image (%s). Its steps, logs, artifacts and named snapshots would stay."
        .formatted(Texts.bytes(machine.disks().usedBytes(row.disk().id())));
  }

  private @Nullable List<Sandbox.Limitation> limitations(SandboxRow row) {
    List<Sandbox.Limitation> all =
        Stream.concat(machine.limitations().get().stream(), Limitation.of(row.isolation()).stream())
            .sorted()
            .map(each -> new Sandbox.Limitation(Json.name(each), each.effect()))
            .toList();
    return all.isEmpty() ? null : all;
  }

  private @Nullable String checkpointNotice(SandboxRow row) {
    if (row.isOver() || !row.disk().checkpoints()) {
      return null;
    }
    return Optional.ofNullable(row.disk().note())
        .or(() ->
            ifAnswered(() ->
                machine.disks().storage().instantSnapshots()
                    ? Optional.empty()
                    : Optional.of(ONLY_WHILE_CHEAP)))
        .orElse(null);
  }

  /** While the worker is down, the rest of a status is still true, and worth having. */
  private static <T> Optional<T> ifAnswered(Supplier<Optional<T>> question) {
    try {
      return question.get();
    } catch (CubbyException workerIsDown) {
      return Optional.empty();
    }
  }
}
