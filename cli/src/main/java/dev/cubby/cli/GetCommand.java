package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.FileClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = {
      "Keep a sandbox's files as artifacts, and print a link to each.",
      "A link needs no key and works for an hour. A folder comes as tar.gz. Once the sandbox has"
          + " ended, this gives what was last exported from each path."
    },
    footer = {"  cubby get dev report.pdf dist", "  curl -OJ \"$(cubby get dev fix.patch)\""})
final class GetCommand extends ClientCommand {
  private static final Duration WAIT = Duration.ofSeconds(45);

  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PATH",
      description = "Up to 20 files or folders. Relative paths start where commands do.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The files' media type, such as text/csv. Default: a guess.")
  @Nullable String type;

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "Read as this account of the sandbox.")
  @Nullable String user;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    FileClient files = sandbox.in(cubby).files().as(user);
    ExportResult result = files.export(new ExportRequest(paths, type, null));
    while (result.stillRunning()) {
      result = files.awaitExport(requireNonNull(result.exportId()), WAIT);
    }
    for (Artifact artifact : result.artifacts()) {
      output.print(artifact, () -> Printable.line(artifact.url()));
    }
    if (result.notice() != null && !result.artifacts().isEmpty() && !output.json) {
      Output.remark(result.notice());
    }
    result.failed().forEach(failure -> FailureReport.print(failure.problem(), output.json));
    return result.failed().isEmpty() ? 0 : result.failed().getLast().problem().code().exitCode();
  }
}
