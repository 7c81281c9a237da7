package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.Sandbox;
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
                .env(variables.values())
                .ttl(deadlines.ttl)
                .idleTimeout(deadlines.idleTimeout)
                .build());
    Sandbox usable = SandboxOptions.awaitUsable(cubby, started);
    // Only the first answer says whether this call made it.
    ObjectNode answer = Json.MAPPER.valueToTree(usable);
    output.print(answer.put("created", started.created()), () -> Printable.line(usable.id()));
    return 0;
  }
}
