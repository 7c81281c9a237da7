package dev.cubby.core.build;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.call.Variables;
import dev.cubby.core.guest.GuestFiles;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.process.Harness;
import dev.cubby.core.process.Logs;
import dev.cubby.core.process.Processes;
import dev.cubby.core.process.Replays;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.internal.result.BuildResults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Runs builds, or restores what the same build made before in any sandbox of the project. */
public final class Builds {
  /** The caller has no handle until the inputs are read, and many clients give up at 60 s. */
  private static final Duration READ_PATIENCE = Duration.ofSeconds(30);

  private static final Duration WAKE_PATIENCE = Duration.ofSeconds(20);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Replays replays;
  private final Parcels parcels;
  private final Cache cache;
  private final Harvest harvest;

  public Builds(Context context, Sandboxes sandboxes, Processes processes, Logs logs, Blobs blobs) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.processes = processes;
    this.replays = new Replays(context);
    this.parcels = new Parcels(blobs);
    this.cache = new Cache(context, blobs);
    this.harvest = new Harvest(context, logs, parcels, cache);
  }

  public Cache cache() {
    return cache;
  }

  /** What a command that an earlier server started still needs. */
  public Harness harnessOf(ProcessId id) {
    return store.read(db -> BuildTable.running(db, id)).isPresent() ? harvest : Harness.NONE;
  }

  /** As {@link Processes#exec}. Either way, what was at the paths of {@code out} is deleted. */
  public ExecResult build(Caller caller, String reference, BuildRequest request) {
    long deadline = System.nanoTime() + Times.wait(context.settings(), request.waitSec()).toNanos();
    Running sandbox = sandboxes.use(caller, reference, WAKE_PATIENCE);
    SandboxRow row = sandbox.row();
    store.change(db -> SandboxTable.touch(db, row.id(), caller, context.now()));
    Run run = survey(sandbox, request);
    String key =
        Inputs.key(
            row,
            run,
            request.cmd(),
            store.read(db -> SecretTable.editions(db, row.id())),
            Variables.check(request.env()));
    Duration left = Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
    // A repeated call must not delete the outputs from under the first.
    Optional<ProcessId> twin = store.read(db -> BuildTable.twin(db, row.id(), key));
    if (twin.isPresent()) {
      return BuildResults.of(
          processes.await(
              caller, row.id().value(), twin.get().value(), left.toMillis() / 1000.0, null),
          false);
    }
    Optional<ExecResult> reused =
        store
            .write(db -> BuildTable.use(db, row.project(), key, context.now()))
            .flatMap(cached -> reuse(caller, sandbox, request, run, cached));
    if (reused.isPresent()) {
      return BuildResults.of(reused.get(), true);
    }
    return BuildResults.of(
        processes.build(caller, sandbox, command(request, run), left, harness(sandbox, key, run)),
        false);
  }

  /** Inputs that cannot be read keep a build from the cache, but not from running. */
  private Run survey(Running sandbox, BuildRequest request) {
    SandboxRow row = sandbox.row();
    String user = row.user(request.user());
    Layout layout =
        Layout.of(
            request.dir() == null ? row.directory() : row.resolve("dir", request.dir()),
            requireNonNullElse(request.out(), List.of()),
            requireNonNullElse(request.exclude(), List.of()));
    if (sandbox.guest().files(user).stat(layout.dir()).type() != FileEntry.Type.DIRECTORY) {
      throw CubbyException.invalid(
          "dir, %s, is not a folder.".formatted(layout.dir()),
          "Pass the folder that holds the build's sources.");
    }
    Instant now = context.now();
    try {
      String inputs = Inputs.read(sandbox.guest().trees(user), layout, now, READ_PATIENCE).sha256();
      return new Run(row.id(), user, layout, inputs, now, null, List.of());
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAVAILABLE || e.code() == ErrorCode.CONFLICT) {
        throw e;
      }
      String obstacle =
          "its inputs could not all be read. %s Pass a smaller dir, or exclude more."
              .formatted(e.getMessage());
      return new Run(row.id(), user, layout, "", now, obstacle, List.of());
    }
  }

  private Optional<ExecResult> reuse(
      Caller caller, Running sandbox, BuildRequest request, Run run, BuildTable.Cached cached) {
    Mask mask = context.vault().mask(caller.project());
    String command = mask.apply(request.cmd().strip());
    String note = mask.applyOrNull(Texts.label("note", request.note(), 1000));
    Optional<Parcels.Parcel> found = parcels.open(cached);
    if (found.isEmpty()) {
      cache.drop(cached.blob());
      return Optional.empty();
    }
    try (Parcels.Parcel parcel = found.get()) {
      NewStep begun = new NewStep(NewStep.Kind.BUILD, caller.name(), command, note, null, false);
      StepTable.Added step =
          store.write(db -> StepTable.add(db, run.sandbox(), begun, context.now()));
      try {
        parcel.restore(sandbox.guest().trees(run.user()), run.layout());
        String remark =
            "Reused: nothing ran. The files of out and this output are those of the same build before, which took %s."
                .formatted(Times.describe(cached.runTime()));
        return Optional.of(
            replays.finish(sandbox, step, run.began(), command, remark, parcel::nextOutput));
      } catch (IOException | RuntimeException e) {
        store.settle(db -> StepTable.finish(db, step.id(), false));
        throw e;
      } finally {
        context.hints().changed(StepDisks.DUE);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ExecRequest command(BuildRequest request, Run run) {
    return ExecRequest.shell(request.cmd())
        .cwd(run.layout().dir())
        .env(Variables.check(request.env()))
        .user(run.user())
        .note(request.note())
        .timeout(
            request.timeoutSec() == null
                ? null
                : requireNonNullElse(
                    Times.limit("timeoutSec", request.timeoutSec(), Duration.ofSeconds(1)),
                    Duration.ZERO))
        .build();
  }

  /** Whatever hides a path is reported when it is deleted. */
  private static boolean exists(GuestFiles files, String path) {
    try {
      files.stat(path);
      return true;
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      return false;
    }
  }

  private Harness harness(Running sandbox, String key, Run run) {
    return new Harness() {
      @Override
      public void before(ProcessId id) {
        GuestFiles files = sandbox.guest().files(run.user());
        Run begun =
            run.deleting(
                run.layout().absoluteOut().stream().filter(path -> exists(files, path)).toList());
        store.change(db -> {
          SandboxTable.touch(db, run.sandbox(), context.now()); // Also locks its row.
          BuildTable.twin(db, run.sandbox(), key)
              .ifPresent(twin -> {
                throw new CubbyException(
                    ErrorCode.CONFLICT,
                    "The same build has just started, as command %s.".formatted(twin),
                    "Wait for that command.");
              });
          Run judged =
              BuildTable.openStepBefore(db, id)
                  .map(step -> begun.hinderedBy(Harvest.overlap(step)))
                  .orElse(begun);
          BuildTable.begin(
              db,
              id,
              new BuildTable.Begun(BlobId.random(), sandbox.row().project(), key, judged),
              context.now());
        });
        // The key does not see what is there, so it must not find its way into the outputs.
        GuestTrees trees = sandbox.guest().trees(run.user());
        run.layout().absoluteOut().forEach(trees::remove);
      }

      @Override
      public Optional<String> after(ProcessId id, ProcessEvent.Exited exit) {
        return harvest.after(id, exit);
      }
    };
  }
}
