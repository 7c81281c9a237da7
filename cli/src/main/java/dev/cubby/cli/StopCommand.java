package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "stop",
    description = {"End sandboxes and delete their files.", "Workspaces and named snapshots stay."},
    footer = {"  cubby stop dev", "  cubby stop --dry-run $(cubby ls -q)"})
final class StopCommand extends EachCommand {
  @Parameters(arity = "1..*", paramLabel = "SANDBOX", description = "A sandbox's id or name.")
  List<String> targets = new ArrayList<>();

  @Option(names = "--dry-run", description = "Only say what would be lost.")
  boolean dryRun;

  @Override
  List<String> targets() {
    return targets;
  }

  @Override
  void runOn(CubbyClient cubby, String target) throws IOException {
    SandboxClient sandbox = cubby.sandbox(target);
    StopResult result = dryRun ? sandbox.stopDryRun() : sandbox.stop();
    String detail = result.wouldLose() == null ? "" : ". A stop would lose: " + result.wouldLose();
    output.print(
        result, () -> Printable.line(result.id() + " " + Json.name(result.status()) + detail));
  }
}
