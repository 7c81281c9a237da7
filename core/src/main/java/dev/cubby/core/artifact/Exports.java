package dev.cubby.core.artifact;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.artifact.ExportTable.Part;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.DeadServers;
import dev.cubby.core.call.Outages;
import dev.cubby.core.call.Times;
import dev.cubby.core.file.Place;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes artifacts of a sandbox's files. An export is one step, and outlives the call for it. */
public final class Exports {
  static final Problem CUT_SHORT =
      new Problem(
          ErrorCode.UNAVAILABLE,
          "The server was interrupted while it copied this path.",
          "Export it again.");

  private static final Logger LOG = LoggerFactory.getLogger(Exports.class);
  private static final int MAX_PATHS = 20;
  private static final int MAX_OPEN_PER_PROJECT = 32;
  private static final int PATHS_IN_REFUSAL = 10;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final SandboxFiles files;
  private final Artifacts artifacts;
  private final ArtifactKeeper keeper;

  /**
   * The export that holds each exclusive sandbox. A repeated call joins it, rather than find it
   * busy.
   */
  private final Map<SandboxId, Job> exclusive = new ConcurrentHashMap<>();

  private record Job(
      String id,
      Caller caller,
      SandboxRow sandbox,
      List<String> paths,
      @Nullable String type,
      @Nullable String user) {
    boolean asksTheSameAs(Job other) {
      return paths.equals(other.paths)
          && Objects.equals(type, other.type)
          && Objects.equals(user, other.user);
    }
  }

  Exports(
      Context context,
      Sandboxes sandboxes,
      SandboxFiles files,
      Artifacts artifacts,
      ArtifactKeeper keeper) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.files = files;
    this.artifacts = artifacts;
    this.keeper = keeper;
  }

  /**
   * Exports each path as {@code user} sees it. For a sandbox that has ended, returns what was last
   * exported from each.
   */
  public ExportResult export(
      Caller caller, String reference, ExportRequest request, @Nullable String user) {
    caller.require(Scope.WRITE);
    if (request.paths().isEmpty() || request.paths().size() > MAX_PATHS) {
      throw CubbyException.invalid(
          "An export takes 1 to %d paths, and this has %d."
              .formatted(MAX_PATHS, request.paths().size()),
          "Name a file or a folder. For many files, export their folder.");
    }
    String type = MediaTypes.check(request.type());
    long deadline = System.nanoTime() + Times.wait(context.settings(), request.waitSec()).toNanos();
    SandboxId id = artifacts.source(caller, reference);
    if (store.read(db -> SandboxTable.find(db, id)).map(SandboxRow::isOver).orElse(true)) {
      return earlier(caller, id, request.paths());
    }
    SandboxRow sandbox = sandboxes.use(caller, id.value()).row();
    List<String> paths =
        request.paths().stream()
            .map(path -> NewArtifact.tidy(sandbox.resolveFile("A path", path)))
            .distinct()
            .toList();
    Job job = new Job(Ids.random("exp"), caller, sandbox, paths, type, user);
    Job running = requireNonNullElse(exclusive.get(id), job);
    if (running.equals(job) || !running.asksTheSameAs(job)) {
      start(job);
      running = job;
    }
    return await(caller, id, running.id(), Duration.ofNanos(deadline - System.nanoTime()));
  }

  private void start(Job job) {
    Turns.Turn turn = new Turns(context).takeIfExclusive(job.sandbox(), "an export");
    try {
      StepId step = store.write(db -> begin(db, job));
      if (job.sandbox().rules().exclusive()) {
        exclusive.put(job.sandbox().id(), job);
      }
      context.background().execute(() -> run(job, step, turn));
    } catch (RuntimeException e) {
      turn.close();
      throw e;
    }
  }

  /** Exports one path, or throws why that cannot be done within a call. */
  public Artifact exportOne(Caller caller, String reference, String path, @Nullable String type) {
    ExportResult result =
        export(caller, reference, new ExportRequest(List.of(path), type, null), null);
    if (result.stillRunning()) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "%s is still being copied.".formatted(path),
          "Look for it among the sandbox's artifacts in a moment.");
    }
    if (result.artifacts().isEmpty()) {
      throw new CubbyException(result.failed().getFirst().problem());
    }
    return result.artifacts().getFirst();
  }

  /** Waits for an export that was still running. Its result can be read again and again. */
  public ExportResult await(
      Caller caller, String reference, String exportId, @Nullable Double waitSec) {
    return await(
        caller,
        artifacts.source(caller, reference),
        Texts.withoutNul("exportId", exportId.strip()),
        Times.wait(context.settings(), waitSec));
  }

  private ExportResult await(Caller caller, SandboxId sandbox, String id, Duration wait) {
    List<Part> parts =
        context
            .hints()
            .await(
                id,
                wait,
                () -> store.read(db -> ExportTable.parts(db, sandbox, id)),
                all -> all.stream().noneMatch(Part::isOpen));
    if (parts.isEmpty()) {
      throw CubbyException.notFound(
          "The sandbox %s has no export \"%s\".".formatted(sandbox, Texts.abbreviate(id, 60)),
          "Pass exportId exactly as it was returned, or export the path again.");
    }
    return result(caller, id, parts, null);
  }

  /** Gives up what a server had begun before it died. */
  public void abandon(String server) {
    store.change(db -> {
      ExportTable.failAll(db, server, CUT_SHORT);
      LooseBlobs.giveUpAll(db, server);
    });
  }

  /** Removes the artifacts and exports that have expired, and the blobs that nothing holds. */
  public void collect() {
    store
        .read(db -> DeadServers.besides(db, context.holder(), context.now()))
        .forEach(this::abandon);
    store.change(db -> ExportTable.deleteExpired(db, context.now()));
    keeper.collect();
  }

  private StepId begin(Sql db, Job job) {

    ProjectTable.lock(db, job.sandbox().project());
    if (ExportTable.countOpen(db, job.sandbox().project()) >= MAX_OPEN_PER_PROJECT) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is running its limit of %d exports.".formatted(MAX_OPEN_PER_PROJECT),
          "Retry in a moment.");
    }
    Instant now = context.now();
    Instant expiresAt = now.plus(context.settings().get(Settings.ARTIFACT_KEEP));
    ExportTable.begin(db, job.id(), job.sandbox(), job.paths(), context.holder(), expiresAt);
    NewStep step =
        NewStep.begun(NewStep.Kind.EXPORT, job.caller().name(), String.join(", ", job.paths()));
    return StepTable.add(db, job.sandbox().id(), step, now).id();
  }

  private void run(Job job, StepId step, Turns.Turn turn) {
    try (turn) {
      copyAll(job, step);
    } finally {
      exclusive.remove(job.sandbox().id(), job);
    }
    context.hints().changed(job.id());
  }

  private void copyAll(Job job, StepId step) {
    for (String path : job.paths()) {
      Part part = attempt(job, path);
      store.settle(db -> {
        ExportTable.finish(db, job.id(), part);
        List<Part> parts = ExportTable.parts(db, job.sandbox().id(), job.id());
        if (parts.stream().noneMatch(Part::isOpen)) {
          StepTable.finish(db, step, parts.stream().allMatch(each -> each.failure() == null));
        }
      });
    }
  }

  private Part attempt(Job job, String path) {
    try {
      return new Part(path, copy(job, path).id(), null);
    } catch (CubbyException e) {
      return new Part(path, null, e.problem());
    } catch (IOException | RuntimeException e) {
      LOG.error("The export {} failed", job.id(), e);
      return new Part(
          path,
          null,
          Outages.explain(e)
              .orElseGet(() ->
                  new Problem(
                      ErrorCode.INTERNAL,
                      "Cubby could not store this path.",
                      "Export it again. The owner finds the cause in the server's log under %s."
                          .formatted(job.id()))));
    }
  }

  private ArtifactRow copy(Job job, String path) throws IOException {
    Place place =
        new Place(job.sandbox().id().value(), path, job.user(), Place.Clearance.PATH_AND_TURN);
    FileEntry entry = files.stat(job.caller(), place);
    if (entry.type() != FileEntry.Type.DIRECTORY) {
      return keeper.keep(
          NewArtifact.ofFile(job.sandbox(), path, job.type()),
          entry.size(),
          out -> files.download(job.caller(), place, out));
    }
    return keeper.keep(
        NewArtifact.ofFolder(job.sandbox(), path),
        0,
        out -> {
          try (OutputStream tar = new TimelessTar(new GZIPOutputStream(out, 1 << 16))) {
            files.downloadTree(job.caller(), place, tar);
          }
        });
  }

  private ExportResult earlier(Caller caller, SandboxId sandbox, List<String> paths) {
    String directory = store.read(db -> ArtifactTable.directory(db, sandbox)).orElse("/workspace");
    List<Part> parts =
        paths.stream()
            .map(path -> Texts.withoutNul("A path", Texts.abbreviate(path, 4000)))
            .map(path -> NewArtifact.tidy(path.startsWith("/") ? path : directory + "/" + path))
            .distinct()
            .map(path ->
                store
                    .read(db -> ArtifactTable.latest(db, sandbox, path, context.now()))
                    .map(artifact -> new Part(path, artifact.id(), null))
                    .orElseGet(() -> new Part(path, null, notExported(sandbox, path))))
            .toList();
    return result(
        caller,
        null,
        parts,
        "The sandbox has ended. Each path is as it was last exported, without any later change.");
  }

  private Problem notExported(SandboxId sandbox, String path) {
    List<String> kept =
        store.read(db -> ArtifactTable.paths(db, sandbox, PATHS_IN_REFUSAL + 1, context.now()));
    String listed =
        kept.stream()
            .limit(PATHS_IN_REFUSAL)
            .map(each -> Texts.abbreviate(each, 200))
            .collect(
                Collectors.joining(", ", "", kept.size() > PATHS_IN_REFUSAL ? " and more" : ""));
    return new Problem(
        ErrorCode.ENDED,
        "The sandbox %s has ended, and no export of %s is kept. %s"
            .formatted(
                sandbox,
                Texts.abbreviate(path, 200),
                kept.isEmpty() ? "It has no artifacts." : "These were exported: " + listed),
        (kept.isEmpty() ? "Make" : "Ask for one of those, or make")
            + " the file again in a new sandbox.");
  }

  private ExportResult result(
      Caller caller, @Nullable String id, List<Part> parts, @Nullable String notice) {
    List<Artifact> made = new ArrayList<>();
    List<ExportResult.Failure> failed = new ArrayList<>();
    for (Part part : parts) {
      if (part.failure() != null) {
        failed.add(new ExportResult.Failure(part.path(), part.failure()));
      } else if (part.artifact() != null) {
        try {
          made.add(artifacts.get(caller, part.artifact()));
        } catch (CubbyException deletedSince) {
          failed.add(new ExportResult.Failure(part.path(), deletedSince.problem()));
        }
      }
    }
    return new ExportResult(parts.stream().anyMatch(Part::isOpen), id, made, failed, notice);
  }
}
