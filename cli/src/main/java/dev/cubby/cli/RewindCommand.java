package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rewind",
    description = {
      "Put a sandbox's disk back to a checkpoint.",
      "Its processes end. Another rewind undoes this one."
    },
    footer = {"  cubby rewind dev prepared --dry-run", "  cubby rewind dev \"$step\""})
final class RewindCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Parameters(
      index = "1",
      paramLabel = "CHECKPOINT",
      description = CheckpointCommand.REFERENCE_HELP)
  String checkpoint = "";

  @Option(names = "--dry-run", description = "Only say what would be undone.")
  boolean dryRun;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    RewindResult result = target.in(cubby).rewind(new RewindRequest(checkpoint, dryRun, null));
    output.print(result, () -> dryRun ? preview(result) : outcome(result));
    return 0;
  }

  private static String preview(RewindResult result) {
    return "%s\n%s"
        .formatted(
            Printable.line("A rewind would lose: " + result.wouldLose()),
            ChangedPaths.lines(requireNonNull(result.changes())))
        .strip();
  }

  private static String outcome(RewindResult result) {
    String undo =
        result.undo() == null
            ? ""
            : ". To undo this: cubby rewind %s %s".formatted(result.id(), result.undo());
    return Printable.line(result.id() + " " + Json.name(result.status()) + undo);
  }
}
