package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StopResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "stop",
    description = "End sandboxes and delete their files.",
    footer = {"  cubby stop dev", "  cubby stop --dry-run $(cubby ls -q)"})
final class StopCommand extends ClientCommand {
  @Parameters(arity = "1..*", paramLabel = "SANDBOX", description = "A sandbox's id or name.")
  List<String> targets = new ArrayList<>();

  @Option(names = "--dry-run", description = "Only say what would be lost.")
  boolean dryRun;

  @Mixin Output output = new Output();

  /** As with rm, one that fails does not spare the others. */
  @Override
  int run(CubbyClient cubby) throws IOException {
    int exitCode = 0;
    for (String target : targets) {
      try {
        SandboxClient sandbox = cubby.sandbox(target);
        StopResult result = dryRun ? sandbox.stopDryRun() : sandbox.stop();
        String detail =
            result.wouldLose() == null ? "" : ". A stop would lose: " + result.wouldLose();
        output.print(
            result, () -> Printable.line(result.id() + " " + Json.name(result.status()) + detail));
      } catch (CubbyException e) {
        FailureReport.print(e.problem(), output.json);
        exitCode = e.code().exitCode();
      }
    }
    return exitCode;
  }
}
