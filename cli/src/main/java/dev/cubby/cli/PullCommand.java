package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.sync.Pull;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pull",
    description = {
      "Bring a sandbox's changes to a local folder or file.",
      "It deletes nothing, and refuses to replace a file that you have changed since the sync."
    },
    footer = {"  cubby pull dev:app .", "  cubby pull dev:app . --dry-run"})
final class PullCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "SANDBOX:PATH", description = "A folder or file.")
  String remote = "";

  @Parameters(index = "1", paramLabel = "PATH", description = "Where it goes.")
  String local = "";

  @Option(
      names = "--overwrite",
      description = "Also replace files that changed on both sides, keeping a backup.")
  boolean overwrite;

  @Mixin SyncOptions options = new SyncOptions();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    CopyPath source = SyncOptions.inSandbox(remote, "cubby pull dev:app .");
    LocalCalls.Pulled pulled =
        Pull.run(
            cubby,
            new LocalCalls.Pull(
                requireNonNull(source.sandbox()),
                source.path(),
                local,
                options.exclude,
                overwrite,
                options.dryRun));
    output.print(
        pulled,
        () ->
            SyncOptions.lines("wrote", pulled.written())
                + SyncOptions.lines("changed on both sides:", pulled.conflicts())
                + SyncOptions.lines("kept your change to", pulled.keptLocal())
                + SyncOptions.lines("deleted only in the sandbox:", pulled.deletedInSandbox())
                + SyncOptions.lines("skipped", pulled.skipped())
                + (pulled.backup() == null
                    ? ""
                    : Printable.line("Your versions are in " + pulled.backup()) + "\n")
                + options.summary(
                    pulled.written(), pulled.bytes(), pulled.localPath(), pulled.unchanged()));
    return 0;
  }
}
