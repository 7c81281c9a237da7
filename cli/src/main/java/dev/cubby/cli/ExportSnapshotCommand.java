package dev.cubby.cli;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SnapshotExport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.apache.commons.io.input.ProxyInputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = {
      "Write a snapshot or checkpoint, with its image, as an OCI archive.",
      "Another Cubby can import it, and docker load takes it as an image."
    },
    footer = {
      "  cubby snapshot export prepared prepared.tar",
      "  cubby snapshot export prepared - | zstd > prepared.tar.zst"
    })
final class ExportSnapshotCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "SNAPSHOT", description = "Its name or id.")
  String snapshot = "";

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "The file to write, once it is whole; - for standard output.")
  String file = "";

  @Option(
      names = {"-f", "--force"},
      description = "Replace the file if it exists.")
  boolean force;

  @Override
  int run(CubbyClient cubby) throws IOException {
    if (file.equals(ArchiveFile.STANDARD)) {
      try (InputStream archive = open(cubby)) {
        archive.transferTo(Output.STDOUT);
      }
      return 0;
    }
    Path target = Path.of(file).toAbsolutePath();
    if (Files.exists(target) && !Files.isRegularFile(target)) {
      throw CubbyException.invalid(
          file + " is a folder, a pipe or a device.", "Name a file, or - for standard output.");
    }
    if (!force && Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Nothing was exported: " + file + " exists.",
          "Name another file, or pass --force to replace it.");
    }
    try (Staging staging = new Staging(target);
        InputStream archive = open(cubby)) {
      Files.copy(archive, staging.path());
      staging.commit();
    } catch (IOException e) {
      throw LocalFailures.of("write the archive", e);
    }
    return 0;
  }

  private InputStream open(CubbyClient cubby) {
    SnapshotExport export = cubby.snapshots().export(snapshot);
    export.leftOut().forEach(Output::remark);
    return new ProxyInputStream(export.archive()) {
      @Override
      protected void handleIOException(IOException e) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "The export broke off before the archive was whole.",
            "Check that the snapshot is still there, and export it again.",
            e);
      }
    };
  }
}
