package dev.cubby.core.build;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.guest.Allowance;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.process.Events;
import dev.cubby.core.process.Harness;
import dev.cubby.core.process.Logs;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Caches a build that has ended, unless anything casts doubt on its outputs. */
final class Harvest implements Harness {
  private static final Logger LOG = LoggerFactory.getLogger(Harvest.class);
  private static final int MAX_OUTPUT_FILES = 1_000_000;
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Context context;
  private final Store store;
  private final Logs logs;
  private final Parcels parcels;
  private final Cache cache;

  Harvest(Context context, Logs logs, Parcels parcels, Cache cache) {
    this.context = context;
    this.store = context.store();
    this.logs = logs;
    this.parcels = parcels;
    this.cache = cache;
  }

  static String overlap(String step) {
    return "step %s ran beside it, and may have changed its files. Run a build alone, or mark other commands readOnly."
        .formatted(step);
  }

  @Override
  public Optional<String> after(ProcessId id, ProcessEvent.Exited exit) {
    return store.read(db -> BuildTable.running(db, id)).map(build -> conclude(id, build, exit));
  }

  private String conclude(ProcessId id, BuildTable.Begun build, ProcessEvent.Exited exit) {
    Optional<String> obstacle;
    try {
      obstacle =
          failure(exit)
              .map(failure -> failure + loss(id, build.run()))
              .or(() -> Optional.ofNullable(build.run().obstacle()))
              .or(() -> laterStep(id));
      if (obstacle.isEmpty()) {
        obstacle = gather(id, build, exit.runTime());
      }
    } catch (CubbyException e) {
      obstacle = Optional.of("its files could not be read or stored. " + e.getMessage());
    } catch (IOException | RuntimeException e) { // The command must end whatever happens here.
      LOG.error("The outputs of build {} could not be stored", id, e);
      obstacle = Optional.of("the server could not store its outputs.");
    }
    if (obstacle.isPresent()) {
      cache.drop(build.blob());
      return "Not cached: " + obstacle.get();
    }
    cache.deleteDropped();
    return "Cached for the project.";
  }

  private static Optional<String> failure(ProcessEvent.Exited exit) {
    if (exit.timedOut()) {
      return Optional.of("it did not finish in time.");
    }
    if (exit.stopped()) {
      return Optional.of("it was stopped.");
    }
    return exit.code() == 0 ? Optional.empty() : Optional.of("it failed.");
  }

  /** For a build that did not make its outputs again: someone may have named sources as out. */
  private String loss(ProcessId id, Run run) {
    if (run.deleted().isEmpty()) {
      return "";
    }
    String remedy =
        store
            .read(db ->
                StepDisks.latest(db, run.sandbox(), BuildTable.ordinal(db, id) - 1)
                    .filter(StepDisks.After::recorded)
                    .filter(before ->
                        before.snapshot() == null
                            || SnapshotTable.find(db, before.snapshot()).isPresent()))
            .map(before -> "To get that back, rewind to step %s.".formatted(before.step()))
            .orElse(
                "No checkpoint was taken just before, so only an earlier checkpoint or your own"
                    + " copy can bring that back.");
    return " Before it ran, Cubby deleted what out names: %s. %s"
        .formatted(Texts.abbreviate(String.join(", ", run.deleted()), 500), remedy);
  }

  private Optional<String> laterStep(ProcessId id) {
    return store.read(db -> BuildTable.stepAfter(db, id)).map(Harvest::overlap);
  }

  /** Returns what stood in the way, if anything did. */
  private Optional<String> gather(ProcessId id, BuildTable.Begun build, Duration runTime)
      throws IOException {
    Run run = build.run();
    Optional<Running> sandbox =
        store
            .read(db -> SandboxTable.find(db, run.sandbox()))
            .flatMap(found -> Running.of(context, found));
    if (sandbox.isEmpty()) {
      return Optional.of("its sandbox stopped running.");
    }
    GuestTrees trees = sandbox.get().guest().trees(run.user());
    Caller cubby = new Caller(build.project(), NewStep.CUBBY, Scope.READ, null);
    Events log = logs.open(cubby, run.sandbox().value(), id.value(), null, false);
    long limit = cache.limitBytes();
    Blobs.Stored stored;
    try {
      Allowance allowance = new Allowance(MAX_OUTPUT_FILES, limit, PATIENCE);
      stored = parcels.write(build.blob(), trees, run.layout(), allowance, log);
    } catch (CubbyException e) {
      return Optional.of(unsaved(e) + (e.code() == ErrorCode.NOT_FOUND ? loss(id, run) : ""));
    }
    if (stored.bytes() > limit) {
      return Optional.of("it is larger than build.keep-bytes, %s.".formatted(Texts.bytes(limit)));
    }
    // Both come last, so that they cover the time in which the outputs were read.
    Optional<String> doubt = changedInputs(trees, run).or(() -> laterStep(id));
    if (doubt.isEmpty()) {
      store.change(db -> BuildTable.cache(db, build, stored, runTime, limit, context.now()));
    }
    return doubt;
  }

  private static String unsaved(CubbyException failure) {
    if (failure.code() == ErrorCode.NOT_FOUND) {
      return "a path of out is missing: %s Name only what the command makes."
          .formatted(failure.getMessage());
    }
    if (failure.code() == ErrorCode.TOO_LARGE) {
      return "out is too large for the cache (the setting build.keep-bytes). "
          + failure.getMessage();
    }
    throw failure;
  }

  private static Optional<String> changedInputs(GuestTrees trees, Run run) {
    GuestTrees.Fingerprint now = Inputs.read(trees, run.layout(), run.began(), PATIENCE);
    if (now.sha256().equals(run.inputs())) {
      return Optional.empty();
    }
    return Optional.of(
        "its inputs changed while it ran%s. Put what the command writes in out or exclude."
            .formatted(now.recent().isEmpty() ? "" : " (" + String.join(", ", now.recent()) + ")"));
  }
}
