package dev.cubby.cli.host;

import dev.cubby.cli.local.StandardData;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that picks an installation. */
final class DataOption {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The data directory. " + StandardData.HELP)
  @Nullable Path data;

  DataDirectory directory() throws IOException {
    if (data != null) {
      if (data.toString().isBlank()) {
        throw CubbyException.invalid("--data is empty.", "Name a directory, or leave it out.");
      }
      return new DataDirectory(data);
    }
    String variable = System.getenv().getOrDefault("CUBBY_DATA", "");
    return new DataDirectory(variable.isBlank() ? StandardData.directory() : Path.of(variable));
  }
}
