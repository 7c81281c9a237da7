package dev.cubby.cli;

import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.Sandbox;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    customSynopsis = "cubby run [OPTIONS] -- CMD...",
    description = {"Run a command in a throwaway sandbox.", CommandOptions.EXIT_HELP},
    footer = {
      "  cubby run -- python3 -c 'print(6 * 7)'",
      "  cubby run -- 'ls /usr/bin | wc -l'",
      "  tar c . | cubby run -- 'tar x && make test'",
      "  cubby run -t -- python3"
    })
final class RunCommand extends ClientCommand implements PassesExitCode {
  /** Ends the sandbox if this process is killed before it can. */
  private static final Duration SAFETY_NET = Duration.ofMinutes(2);

  @Mixin CommandOptions command = new CommandOptions();
  @Mixin SandboxOptions sandbox = new SandboxOptions();

  @Parameters(
      arity = "1..*",
      paramLabel = "CMD",
      parameterConsumer = CommandOptions.RemainingWords.class,
      description = CommandOptions.WORDS_HELP)
  List<String> words = new ArrayList<>();

  private @Nullable String sandboxId;
  private boolean stopped;

  @Override
  int run(CubbyClient cubby) throws IOException {
    ExecRequest.Builder request = command.request(words);
    try (var _ = new OnExit(() -> stop(cubby))) {
      Sandbox usable = SandboxOptions.awaitUsable(cubby, start(cubby));
      return command.runIn(cubby.sandbox(usable.id()), request);
    }
  }

  /** Holds the lock, so that Ctrl-C during the call still learns which sandbox to stop. */
  private synchronized Sandbox start(CubbyClient cubby) {
    if (stopped) {
      throw new CubbyException(ErrorCode.ENDED, "The run was interrupted.", "Run it again.");
    }
    Sandbox started =
        cubby.start(sandbox.request().goal("cubby run").idleTimeout(SAFETY_NET).build());
    if (Objects.equals(
        started.created(), false)) { // Stopping it afterwards would end another's work.
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "That workspace is in use by sandbox %s.".formatted(started.id()),
          "Wait for that to end, or use it with `cubby exec`.");
    }
    sandboxId = started.id();
    return started;
  }

  private synchronized void stop(CubbyClient cubby) {
    stopped = true;
    if (sandboxId == null) {
      return;
    }
    try {
      cubby.sandbox(sandboxId).stop();
    } catch (CubbyException e) {
      Output.remark(
          "Sandbox %s was not stopped; it expires after %d idle minutes. %s"
              .formatted(sandboxId, SAFETY_NET.toMinutes(), e.getMessage()));
    }
  }
}
