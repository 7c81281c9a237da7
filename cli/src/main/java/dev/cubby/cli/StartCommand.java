package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "start",
    description = {
      "Start a sandbox and print its id.",
      "It lasts until you stop it, unless you give it a deadline."
    },
    footer = {
      "  cubby start --name dev --checkpoints",
      "  cubby start --workspace website --toolchain go",
      "  id=$(cubby start --size 2 --idle-timeout 30m -e CI=1)"
    })
final class StartCommand extends ClientCommand {
  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "A name to use in place of the id. Repeating a name and goal gives the same sandbox.")
  @Nullable String name;

  @Option(names = "--goal", paramLabel = "TEXT", description = "What the sandbox is for.")
  @Nullable String goal;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Makes a repeat give the same sandbox, for 7 days.")
  @Nullable String key;

  @Option(
      names = "--profile",
      paramLabel = "PROFILE",
      description =
          "standard (default), or browser: a started Chromium, small limits and the next two"
              + " flags.")
  @Nullable Profile profile;

  @Option(
      names = "--exclusive",
      negatable = true,
      description = "Take one job at a time, and refuse others as busy.")
  @Nullable Boolean exclusive;

  @Option(
      names = "--terminate-on-abort",
      negatable = true,
      description = "End it when an execution times out or is cancelled.")
  @Nullable Boolean terminateOnAbort;

  @Mixin SandboxOptions sandbox = new SandboxOptions();
  @Mixin Variables variables = new Variables();
  @Mixin Deadlines deadlines = new Deadlines();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Sandbox started =
        cubby.start(
            sandbox
                .request()
                .name(name)
                .goal(goal)
                .key(key)
                .profile(profile)
                .exclusive(exclusive)
                .terminateOnAbort(terminateOnAbort)
                .env(variables.values())
                .ttl(deadlines.ttl)
                .idleTimeout(deadlines.idleTimeout)
                .build());
    Sandbox usable = SandboxOptions.awaitUsable(cubby, started);
    // Only the first answer says whether this call made it.
    ObjectNode answer = Json.MAPPER.valueToTree(usable);
    answer.put("created", started.created());
    if (started.notice() != null) {
      answer.put("notice", started.notice());
      Output.remark(started.notice());
    }
    output.print(answer, () -> Printable.line(usable.id()));
    return 0;
  }
}
