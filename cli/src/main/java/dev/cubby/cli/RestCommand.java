package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that rest and wake sandboxes. */
abstract class RestCommand extends EachCommand {
  @Parameters(arity = "1..*", paramLabel = "SANDBOX", description = "A sandbox's id or name.")
  List<String> targets = new ArrayList<>();

  abstract Sandbox move(CubbyClient cubby, String target);

  @Override
  final List<String> targets() {
    return targets;
  }

  @Override
  final void runOn(CubbyClient cubby, String target) throws IOException {
    Sandbox sandbox = move(cubby, target);
    output.print(sandbox, () -> Printable.line(sandbox.id() + " " + Json.name(sandbox.status())));
  }

  @Command(
      name = "freeze",
      description = {
        "Pause sandboxes: they keep their memory and get no CPU.",
        "The next command wakes them."
      },
      footer = "  cubby freeze dev")
  static final class Freeze extends RestCommand {
    @Override
    Sandbox move(CubbyClient cubby, String target) {
      return cubby.sandbox(target).freeze();
    }
  }

  @Command(
      name = "park",
      description = {
        "End the processes of sandboxes and keep their files.",
        "The next command wakes them."
      },
      footer = {"  cubby park dev", "  cubby park $(cubby ls -q)"})
  static final class Park extends RestCommand {
    @Override
    Sandbox move(CubbyClient cubby, String target) {
      return cubby.sandbox(target).park();
    }
  }

  @Command(
      name = "wake",
      description = "Wake frozen or parked sandboxes.",
      footer = "  cubby wake dev")
  static final class Wake extends RestCommand {
    @Override
    Sandbox move(CubbyClient cubby, String target) {
      return SandboxOptions.awaitUsable(cubby, cubby.sandbox(target).wake());
    }
  }
}
