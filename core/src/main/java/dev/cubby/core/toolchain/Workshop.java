package dev.cubby.core.toolchain;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.io.input.CloseShieldInputStream;

/** Runs a recipe in an ordinary sandbox of the project, and makes an image of what it leaves. */
public final class Workshop {
  private static final Duration BEAT = Duration.ofSeconds(1);
  private static final int QUOTED_BYTES = 600;

  /** What the sandbox's lifetime has beyond the recipe's time, for starting and being copied. */
  private static final Duration SPARE_TIME = Duration.ofMinutes(15);

  private final Context context;
  private final Machine machine;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final SnapshotKeeper keeper;

  record Job(ProjectId project, String goal, Image below, Recipe recipe, String imageName) {}

  public Workshop(
      Context context,
      Machine machine,
      Sandboxes sandboxes,
      Processes processes,
      SnapshotKeeper keeper) {
    this.context = context;
    this.machine = machine;
    this.sandboxes = sandboxes;
    this.processes = processes;
    this.keeper = keeper;
  }

  /** Leaves the sandbox, which has the job's goal, for the caller to {@link #stop}. */
  Image build(Job job, Consumer<String> progress) {
    Image below = job.below();
    Map<String, String> env = job.recipe().addTo(below.env());
    Duration timeout = context.settings().get(Settings.TOOLCHAIN_TIMEOUT);
    SandboxRow builder =
        sandboxes.startForCubby(cubby(job.project()), job.goal(), below, timeout.plus(SPARE_TIME));
    String doing =
        "Building the toolchain %s, which is done once, in sandbox %s"
            .formatted(job.recipe().name(), builder.id());
    ExecResult result = run(job, builder, env, timeout, words -> progress.accept(doing + words));
    if (result.status() != ProcessStatus.EXITED || !Objects.equals(result.exitCode(), 0)) {
      throw failure(job, builder, result, timeout);
    }
    progress.accept(doing + ": saving it as an image.");
    try {
      ImageDigest digest =
          keeper.scratch(
              job.project(),
              below,
              snapshot -> {
                machine.snapshots().take(snapshot, builder.disk().id(), null);
                return derive(below, env, snapshot);
              });
      return new Image(job.imageName(), digest, env, below.user(), below.directory());
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The toolchain %s was built, but could not be saved as an image."
              .formatted(job.recipe().name()),
          "Try again; if it fails again, run cubby doctor on the server.",
          e);
    }
  }

  void stop(ProjectId project, SandboxId builder) {
    sandboxes.stop(cubby(project), builder.value(), false);
  }

  private ExecResult run(
      Job job,
      SandboxRow builder,
      Map<String, String> env,
      Duration timeout,
      Consumer<String> progress) {
    Caller cubby = cubby(job.project());
    String id = builder.id().value();
    ExecResult result =
        processes.exec(
            cubby,
            id,
            ExecRequest.shell("set -e; " + job.recipe().script()) // On line 1, to keep the numbers.
                .note("Run the recipe " + job.recipe().name())
                .user("0")
                .env(env)
                .timeout(timeout)
                .waitUpTo(BEAT)
                .tailBytes(QUOTED_BYTES)
                .build());
    while (result.stillRunning()) {
      String lastLine = result.stdout().strip().lines().reduce("", (_, later) -> later);
      progress.accept(lastLine.isEmpty() ? "." : ": " + Texts.abbreviate(printable(lastLine), 120));
      result = processes.await(cubby, id, result.execId(), (double) BEAT.toSeconds(), QUOTED_BYTES);
    }
    return result;
  }

  /** The layer goes from one call to the other through a pipe, and is never held. */
  private ImageDigest derive(Image below, Map<String, String> env, SnapshotId snapshot)
      throws IOException {
    Pipe pipe = Pipe.open();
    CompletableFuture<Boolean> exported = new CompletableFuture<>();
    context
        .background()
        .execute(() -> {
          try (OutputStream layer = Channels.newOutputStream(pipe.sink())) {
            machine.contents().exportLayer(snapshot, layer);
            exported.complete(true);
          } catch (IOException | RuntimeException e) {
            exported.completeExceptionally(e);
          }
        });
    ImageDigest digest;
    try (InputStream layer = Channels.newInputStream(pipe.source())) {
      digest = machine.images().derive(below.digest(), env, CloseShieldInputStream.wrap(layer));
      layer.transferTo(OutputStream.nullOutputStream());
    }
    // A layer that was cut off between two files could pass for a whole one.
    if (!exported.exceptionally(_ -> false).join()) {
      throw new IOException(exported.exceptionNow());
    }
    return digest;
  }

  private static CubbyException failure(
      Job job, SandboxRow builder, ExecResult result, Duration timeout) {
    String how =
        switch (result.status()) {
          case TIMED_OUT -> "took longer than toolchain.timeout, " + Times.describe(timeout);
          case EXITED ->
              result.outOfMemory() ? "ran out of memory" : "exited with " + result.exitCode();
          case RUNNING, STOPPED, UNKNOWN ->
              "ended as %s (%s)"
                  .formatted(
                      Json.name(result.status()),
                      Objects.toString(result.message(), "from outside"));
        };
    String ending = printable((result.stdout().strip() + "\n" + result.stderr().strip()).strip());
    // Only a recipe that was cut off from outside is worth running again as it is.
    boolean ranItsCourse = result.timedOut() || result.status() == ProcessStatus.EXITED;
    return new CubbyException(
        ranItsCourse ? ErrorCode.INVALID : ErrorCode.UNAVAILABLE,
        "The toolchain %s could not be added to %s: its recipe %s. %s"
            .formatted(
                job.recipe().name(),
                job.below().name(),
                how,
                ending.isEmpty() ? "It printed nothing." : "Its output ends:\n" + ending + "\n"),
        "Read the log of command %s, and the hosts of its step, in sandbox %s. Start without the toolchain, or ask the owner to mend the recipe or its access to the network."
            .formatted(result.execId(), builder.id()));
  }

  /** The store cannot hold a NUL. */
  private static String printable(String text) {
    return text.replace("\0", "");
  }

  private static Caller cubby(ProjectId project) {
    return new Caller(project, NewStep.CUBBY, Scope.WRITE, null);
  }
}
