package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Snapshot;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Make a named snapshot from an export, and print its id.",
    footer = {"  cubby snapshot import prepared prepared.tar", "  cubby start --snapshot prepared"})
final class ImportSnapshotCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "The new snapshot's name.")
  String name = "";

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "The archive, plain, gzip or zstd; - for standard input.")
  String file = "";

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Snapshot snapshot =
        ArchiveFile.send(file, archive -> cubby.snapshots().importAs(name, archive));
    output.print(snapshot, () -> Printable.line(snapshot.id()));
    return 0;
  }
}
