package dev.cubby.cli;

import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.internal.result.BuildResults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "build",
    customSynopsis = "cubby build [OPTIONS] SANDBOX -- CMD...",
    description = {
      "Run a build, or restore what the same build made before.",
      "The files of its directory are the inputs. Output and exit code pass through. If you"
          + " interrupt this command, the build goes on."
    },
    footer = {
      "  cubby build dev -C app --out dist -- npm run build",
      "  cubby build dev --out bin/tool --exclude '*.o' -- make"
    })
final class BuildCommand extends ClientCommand implements PassesExitCode {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Option(
      names = {"-o", "--out"},
      paramLabel = "PATH",
      description = "A file or folder that it makes, which is deleted first. May be repeated.")
  List<String> out = new ArrayList<>();

  @Option(
      names = {"-x", "--exclude"},
      paramLabel = "PATTERN",
      description = "What is no input, as in .gitignore. May be repeated.")
  List<String> exclude = new ArrayList<>();

  @Mixin ProcessOptions process = new ProcessOptions();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "Kill the command after this long, such as 90s or 2h. Default: never.")
  Duration timeout = Duration.ZERO;

  @Option(names = "--note", paramLabel = "TEXT", description = "Why you run it, for the timeline.")
  @Nullable String note;

  @Mixin Output output = new Output();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "CMD",
      parameterConsumer = CommandOptions.RemainingWords.class,
      description = "A program and its arguments, or a whole shell line quoted as one word.")
  List<String> words = new ArrayList<>();

  @Override
  int run(CubbyClient cubby) throws IOException {
    SandboxClient sandbox = target.in(cubby);
    ExecResult begun =
        sandbox.build(
            BuildRequest.shell(line())
                .dir(process.cwd)
                .out(out.toArray(String[]::new))
                .exclude(exclude.toArray(String[]::new))
                .env(process.variables.values())
                .user(process.user)
                .timeout(timeout)
                .note(note)
                .waitUpTo(Duration.ZERO)
                .build());
    ProcessClient build = sandbox.process(begun.execId());
    ExecResult ended = build.stream(null, true, this::print);
    if (output.json) {
      boolean reused = Objects.equals(begun.reused(), true);
      Output.line(Printable.json(BuildResults.of(build.await(Duration.ZERO), reused)));
    } else if (ended.message() != null
        && (ended.timedOut() || Objects.equals(ended.exitCode(), 0))) {
      Output.remark(ended.message());
    }
    return Foreground.exitCode(ended);
  }

  /** Quotes only where it must, so that an agent which types the same line shares the cache. */
  private String line() {
    if (words.size() == 1) {
      return words.getFirst();
    }
    return words.stream()
        .map(
            word -> word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  private void print(OutputEvent event) {
    try {
      if (!output.json && event.data() != null) {
        (event.stream() == OutputStreamName.STDERR ? Output.STDERR : Output.STDOUT)
            .write(event.data());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
