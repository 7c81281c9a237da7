package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileChanges;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = "Show what has changed on a sandbox's disk since a checkpoint.",
    footer = {"  cubby diff dev", "  cubby diff dev prepared --patch | git apply"})
final class DiffCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "CHECKPOINT",
      description = CheckpointCommand.REFERENCE_HELP + " Default: the sandbox's start.")
  @Nullable String checkpoint;

  @Option(
      names = {"-p", "--patch"},
      description =
          "Print a patch of the text files in /workspace (or the image's own directory), and not"
              + " the paths. Exits with 7 if it is incomplete.")
  boolean patch;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Diff diff = target.in(cubby).diff(checkpoint);
    if (patch && !output.json) {
      return printPatch(diff);
    }
    if (diff.total() > 0 || output.json) {
      output.print(
          diff,
          () ->
              ChangedPaths.lines(
                  new FileChanges(diff.added(), diff.modified(), diff.deleted(), diff.total())));
    }
    return 0;
  }

  /** A pipe or a file gets every byte as it is, or the patch would not apply. */
  private static int printPatch(Diff diff) throws IOException {
    if (LocalTerminal.isPresent()) {
      Output.line(Printable.lines(diff.patch()));
    } else {
      Output.STDOUT.write(diff.patch().getBytes(UTF_8));
    }
    if (diff.outsidePatch() != null) {
      Output.remark(
          "Text files in .git or outside the sandbox's directory changed too, and are not in this"
              + " patch. --json shows them as outsidePatch.");
    }
    if (diff.truncated()) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The patch is incomplete: too much has changed.",
          "Compare with a later checkpoint, run git diff in the sandbox, or fetch files with cubby"
              + " cp.");
    }
    return 0;
  }
}
