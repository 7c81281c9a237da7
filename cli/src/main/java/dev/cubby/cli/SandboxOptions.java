package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What run and start share: which sandbox to ask for, and how to wait for it. */
final class SandboxOptions {
  /** Short, so that the caller soon knows the id of a sandbox that is slow to start. */
  private static final Duration FIRST_WAIT = Duration.ofSeconds(2);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description = "0.5, 1 (default), 2 or 4. Each doubles the CPUs and memory of the one before.")
  @Nullable Double size;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = Sizes.InMebibytes.class,
      description = "Memory in place of the size's, such as 512m or 4g.")
  @Nullable Long memoryMiB;

  @Option(names = "--image", paramLabel = "NAME", description = "The image. Default: the server's.")
  @Nullable String image;

  @Option(
      names = "--toolchain",
      paramLabel = "NAME",
      split = ",",
      description =
          "Add to the image: java, go, rust, node, docker, or the owner's own. Repeatable.")
  List<String> toolchains = new ArrayList<>();

  @Option(
      names = "--snapshot",
      paramLabel = "NAME",
      description = "Start with a snapshot's files, in place of an image and toolchains.")
  @Nullable String snapshot;

  @Option(
      names = "--workspace",
      paramLabel = "NAME",
      description = "Keep its files for the next sandbox in this workspace. A new name makes one.")
  @Nullable String workspace;

  @Option(
      names = "--checkpoints",
      description =
          "Take a checkpoint after each step that changes the disk, so that it can be undone.")
  boolean checkpoints;

  @Option(
      names = "--environment",
      paramLabel = "NAME",
      description = "Give it an environment's variables, secrets and private endpoints.")
  @Nullable String environment;

  @Option(
      names = "--secret",
      paramLabel = "NAME",
      split = ",",
      description = "Give its commands one of the project's secrets. Repeatable.")
  List<String> secrets = new ArrayList<>();

  @Option(
      names = "--isolation",
      paramLabel = "LEVEL",
      converter = IsolationName.class,
      description =
          "container; or gvisor or microvm, for a kernel of its own. Default: the project's"
              + " minimum.")
  @Nullable Isolation isolation;

  @Option(names = "--egress", paramLabel = "MODE", description = EgressOptions.MODE)
  EgressRules.@Nullable Mode egressMode;

  @Mixin EgressOptions egress = new EgressOptions();

  StartRequest.Builder request() {
    return StartRequest.builder()
        .secrets(secrets)
        .egress(egress.rules(egressMode))
        .environment(environment)
        .isolation(isolation)
        .size(size)
        .memoryMiB(memoryMiB)
        .image(image)
        .toolchains(toolchains)
        .snapshot(snapshot)
        .workspace(workspace)
        .checkpoints(checkpoints)
        .waitUpTo(FIRST_WAIT);
  }

  /** The server bounds this wait: it fails a start that takes too long. */
  static Sandbox awaitUsable(CubbyClient cubby, Sandbox started) {
    Sandbox sandbox = started;
    String shown = "";
    while (sandbox.status() == SandboxStatus.QUEUED || sandbox.status() == SandboxStatus.STARTING) {
      String progress = describe(sandbox);
      if (!progress.equals(shown) && LocalTerminal.isPresent()) {
        Output.remark(progress);
        shown = progress;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      sandbox = cubby.sandbox(started.id()).status();
    }
    if (sandbox.status() != null && sandbox.status().isFinal()) {
      throw new CubbyException(
          ErrorCode.ENDED,
          describe(sandbox),
          "Start another. `cubby doctor` on the server's machine checks its set-up.");
    }
    return sandbox;
  }

  private static String describe(Sandbox sandbox) {
    return "Sandbox %s is %s%s"
        .formatted(
            sandbox.id(),
            Json.name(sandbox.status()),
            sandbox.statusReason() == null ? "." : ": " + sandbox.statusReason());
  }
}
