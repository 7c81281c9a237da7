package dev.cubby.core.checkpoint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Cursors;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.Branches;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotCollector;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.text.Names;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CheckpointPage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.FileChanges;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ForkResult;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with a sandbox's checkpoints. A {@code checkpoint} is its id, a snapshot's
 * name, or the id of a step, for the disk just after that. Only a rewind wakes a sandbox.
 */
public final class Checkpoints {
  private static final int PAGE = 30;
  private static final int DIFF_PATHS = 200;
  private static final int DIFF_TEXT_BYTES = 2 << 20;
  private static final int PATCH_LENGTH = 32 << 10;
  private static final int STEP_PATCH_LENGTH = 128 << 10;
  private static final int DRY_RUN_PATHS = 50;
  private static final Pattern CURSOR = Pattern.compile("\\d{1,18}");

  private final Context context;

  private final Sandboxes sandboxes;

  private final Moments moments;
  private final LiveChanges live;
  private final Saves saves;
  private final Differences differences;

  public Checkpoints(
      Context context,
      Machine machine,
      Sandboxes sandboxes,
      SnapshotKeeper keeper,
      SnapshotCollector collector) {
    this.context = context;

    this.sandboxes = sandboxes;

    this.moments = new Moments(context);
    this.differences = new Differences(machine, keeper);
    this.live = new LiveChanges(context, machine, keeper);
    this.saves = new Saves(context, machine, keeper, collector);
  }

  public CheckpointPage list(Caller caller, String reference, @Nullable String cursor) {
    long before =
        cursor == null ? Long.MAX_VALUE : Long.parseLong(Cursors.parse(CURSOR, cursor).group());
    SandboxRow sandbox = sandboxes.caughtUp(caller, reference);
    List<Map.Entry<Long, Snapshot>> page =
        context.store().read(db -> SnapshotTable.page(db, sandbox.id(), before, PAGE + 1));
    String notice = Moments.whyNone(sandbox);
    return new CheckpointPage(
        page.stream().limit(PAGE).map(Map.Entry::getValue).toList(),
        page.size() > PAGE ? page.get(PAGE - 1).getKey().toString() : null,
        notice.isEmpty() ? null : notice);
  }

  /** Saves the disk as it is, or names an earlier checkpoint. A repeated call saves nothing new. */
  public SaveResult save(Caller caller, String reference, SaveRequest request) {
    caller.require(Scope.WRITE);
    String name = Names.check("name", request.name());
    String earlier = checkpoint(request.checkpoint());
    Duration wait = Times.wait(context.settings(), request.waitSec());
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    if (earlier == null) {
      return saves.save(caller, sandbox, name, wait);
    }
    if (name == null) {
      throw CubbyException.invalid(
          "That checkpoint is saved already.", "Pass a name, to keep it beyond its sandbox.");
    }
    SnapshotId snapshot = moments.find(caller, sandbox, earlier);
    if (snapshot == null) {
      throw CubbyException.invalid(
          "At that step the sandbox had changed nothing over its image, so there is nothing to"
              + " name.",
          "Start new sandboxes from the image %s.".formatted(sandbox.image().name()));
    }
    return saves.name(caller, snapshot, name);
  }

  /** What has changed since a checkpoint; by default, since the sandbox started. */
  public Diff diff(Caller caller, String reference, @Nullable String checkpoint) {
    caller.require(Scope.WRITE); // It shows the content of files, as reading one does.
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    String since = checkpoint(checkpoint);
    SnapshotId from = since == null ? moments.start(sandbox) : moments.find(caller, sandbox, since);
    return Differences.diff(
        masked(sandbox, live.since(sandbox, from, DIFF_PATHS, DIFF_TEXT_BYTES)),
        sandbox.directory(),
        PATCH_LENGTH);
  }

  /** What one step changed. It reads only checkpoints, so it is no activity. */
  public Diff stepDiff(Caller caller, String reference, String stepId) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    StepDisks.Comparison step =
        context
            .store()
            .read(db ->
                StepDisks.compared(db, sandbox.id(), new StepId(stepId.strip()))
                    .filter(found ->
                        Stream.of(found.before(), found.after())
                            .filter(Objects::nonNull)
                            .allMatch(id -> SnapshotTable.find(db, id).isPresent())))
            .filter(_ -> !sandbox.isOver())
            .orElseThrow(() ->
                CubbyException.notFound(
                    "That step has no recorded changes, or the checkpoints around it are gone.",
                    "Checkpoints roll over, and end with their sandbox. The step still lists the"
                        + " paths that it changed."));
    return Differences.diff(
        masked(
            sandbox, differences.between(step.before(), step.after(), DIFF_PATHS, DIFF_TEXT_BYTES)),
        sandbox.directory(),
        STEP_PATCH_LENGTH);
  }

  /**
   * Puts the disk back and ends all processes. The sandbox keeps its id, and this can be undone.
   */
  public RewindResult rewind(Caller caller, String reference, RewindRequest request) {
    caller.require(Scope.WRITE);
    String checkpoint = checkpoint(request.checkpoint());
    if (checkpoint == null) {
      throw CubbyException.invalid(
          "A rewind needs a checkpoint to go back to.",
          "Pass the stepId of the last step to keep, a checkpoint's id or a snapshot's name.");
    }
    Duration wait = Times.wait(context.settings(), request.waitSec());
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    SnapshotId target = moments.find(caller, sandbox, checkpoint);
    if (Objects.equals(request.dryRun(), true)) {
      FileChanges changes =
          Differences.paths(masked(sandbox, live.since(sandbox, target, DRY_RUN_PATHS, 0)));
      String loss =
          "All running processes. %s would be put back, which another rewind could undo."
              .formatted(Texts.count(changes.total(), "changed path"));
      return new RewindResult(
          sandbox.id().value(),
          sandbox.status(),
          sandbox.reason(),
          true,
          isExact(target),
          null,
          null,
          loss,
          changes,
          DashboardUrls.sandbox(context.settings(), sandbox.id()));
    }
    Branches.Rewound rewound =
        sandboxes.branches().rewind(caller, sandbox.id(), target, "Rewind to " + checkpoint, wait);
    return new RewindResult(
        sandbox.id().value(),
        rewound.sandbox().status(),
        rewound.sandbox().reason(),
        false,
        isExact(target),
        rewound.undo() == null ? null : rewound.undo().value(),
        rewound.step().value(),
        null,
        null,
        DashboardUrls.sandbox(context.settings(), sandbox.id()));
  }

  /** Starts sandboxes with the files of this one, which runs on. */
  public ForkResult fork(Caller caller, String reference, ForkRequest request) {
    return fork(caller, reference, request, UnaryOperator.identity());
  }

  /** Likewise, with each fork's name as {@code naming} makes it. */
  public ForkResult fork(
      Caller caller,
      String reference,
      ForkRequest request,
      UnaryOperator<Optional<String>> naming) {
    caller.require(Scope.WRITE);
    List<Optional<String>> names = names(request).stream().map(naming).toList();
    String checkpoint = checkpoint(request.checkpoint());
    Duration wait = Times.wait(context.settings(), request.waitSec());
    long deadline = System.nanoTime() + wait.toNanos();
    SandboxRow source = sandboxes.settled(caller, reference);
    SnapshotId origin =
        checkpoint == null
            ? saves.forFork(caller, source, wait)
            : moments.find(caller, source, checkpoint);
    try {
      return new ForkResult(
          sandboxes
              .branches()
              .fork(
                  caller,
                  source,
                  origin,
                  checkpoint == null,
                  names,
                  Duration.ofNanos(deadline - System.nanoTime())));
    } catch (CubbyException e) {
      boolean failed =
          checkpoint == null
              && origin != null
              && context.store().read(db -> SnapshotTable.find(db, origin)).isEmpty();
      throw failed ? SnapshotTable.failed(requireNonNull(origin)) : e;
    }
  }

  private boolean isExact(@Nullable SnapshotId id) {
    return id == null
        || context.store().read(db -> SnapshotTable.view(db, id)).map(Snapshot::exact).orElse(true);
  }

  private List<Optional<String>> names(ForkRequest request) {
    int count = requireNonNullElse(request.count(), 1);
    int limit = context.settings().get(Settings.FORKS);
    if (count < 1 || count > limit) {
      throw CubbyException.invalid(
          "A fork cannot start %d sandboxes.".formatted(count),
          "Pass a count from 1 to %d.".formatted(limit));
    }
    Optional<String> name = Optional.ofNullable(Names.check("name", request.name()));
    return IntStream.rangeClosed(1, count)
        .mapToObj(number ->
            name.map(stem -> count == 1 ? stem : Names.check("name", stem + "-" + number)))
        .toList();
  }

  private static @Nullable String checkpoint(@Nullable String typed) {
    return Texts.label("checkpoint", typed, 100);
  }

  private Changes masked(SandboxRow sandbox, Changes changes) {
    return Differences.masked(changes, context.vault().mask(sandbox.project()));
  }
}
