package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Shot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What shot and input share: where the picture goes. */
final class ShotOutput {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also save it to this file.")
  @Nullable Path file;

  @Mixin Output output = new Output();

  /** Returns the exit code. */
  int show(CubbyClient cubby, Shot shot) throws IOException {
    Artifact result = requireNonNullElse(shot.recording(), shot.artifact());
    output.print(shot, () -> Printable.line(result.url()));
    if (!output.json) {
      Stream.concat(
              Stream.ofNullable(shot.notice()),
              requireNonNullElse(shot.pageErrors(), List.<String>of()).stream()
                  .map(error -> "The page reported: " + error))
          .forEach(Output::remark);
    }
    if (file != null) {
      save(() -> cubby.artifacts().open(result.id()));
    }
    return shot.ok() ? 0 : 1;
  }

  void save(Supplier<InputStream> source) {
    if (file == null) {
      throw CubbyException.invalid("There is no file to save it to.", "Pass --output FILE.");
    }
    try (InputStream content = source.get()) {
      Files.write(file, content.readAllBytes());
    } catch (IOException e) {
      throw LocalFailures.of("write " + file, e);
    }
  }
}
