package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExecutionClient;
import dev.cubby.sdk.ExecutionPage;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "execution",
    description = {"Submit and follow executions: jobs that are stored, and go on without you."},
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ExecutionCommand.Run.class,
      ExecutionCommand.Follow.class,
      ExecutionCommand.ListExecutions.class,
      ExecutionCommand.Cancel.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby start --name jobs --profile browser",
      "  cubby execution run jobs --module shot.mjs"
    })
final class ExecutionCommand {

  private ExecutionCommand() {}

  /** A command that stays with an execution, also over a restart of the server. */
  abstract static class Following extends ClientCommand implements PassesExitCode {
    @Override
    Duration retryFor() {
      return Duration.ofSeconds(15);
    }
  }

  /** The first two arguments of the commands on one execution. */
  static final class Which {
    @Mixin SandboxArgument sandbox = new SandboxArgument();

    @Parameters(index = "1", paramLabel = "EXECUTION", description = "An execution's id.")
    String id = "";

    ExecutionClient in(CubbyClient cubby) {
      return sandbox.in(cubby).execution(id);
    }
  }

  @Command(
      name = "run",
      description =
          "Run an ES module or a program, show its output as it comes, and exit as it does.",
      footer = {
        "  cubby execution run jobs --module shot.mjs --key order-17",
        "  cubby execution run jobs --timeout 30s -- ls -l"
      })
  static final class Run extends Following {
    @Mixin SandboxArgument sandbox = new SandboxArgument();

    @Parameters(
        index = "1..*",
        paramLabel = "COMMAND",
        description = "In place of --module: a program and its arguments.")
    List<String> command = new ArrayList<>();

    @Option(
        names = "--module",
        paramLabel = "FILE",
        description = "A local file with an ES module; - reads standard input.")
    @Nullable String module;

    @Option(
        names = "--key",
        paramLabel = "KEY",
        description = "Makes a repeat give the same execution.")
    @Nullable String key;

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description = "Such as 30s. Default: 10m.")
    @Nullable Duration timeout;

    @Option(
        names = {"-d", "--detach"},
        description = "Print its id, and do not wait.")
    boolean detach;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Execution execution =
          sandbox
              .in(cubby)
              .execute(
                  new ExecuteRequest(
                      key,
                      module == null ? null : read(module),
                      command,
                      timeout == null ? null : timeout.toMillis(),
                      null));
      if (detach) {
        output.print(execution, execution::id);
        return 0;
      }
      try {
        return follow(cubby.sandbox(execution.sandboxId()).execution(execution.id()), output);
      } catch (CubbyException e) {
        throw new CubbyException(
            e.code(),
            e.problem().message(),
            "The execution goes on. Take it up with: cubby execution follow %s %s"
                .formatted(execution.sandboxId(), execution.id()),
            e);
      }
    }

    /** Reads a byte more than the server takes, so that the refusal is its own. */
    private static String read(String file) {
      try (InputStream source =
          file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
        return new String(source.readNBytes((1 << 20) + 1), UTF_8);
      } catch (IOException e) {
        throw LocalFailures.of("read " + file, e);
      }
    }
  }

  @Command(
      name = "follow",
      description = "Show an execution's output from its start, and exit as it does.",
      footer = "  cubby execution follow jobs EXECUTION")
  static final class Follow extends Following {
    @Mixin Which execution = new Which();
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      return follow(execution.in(cubby), output);
    }
  }

  @Command(
      name = "ls",
      description = "List a sandbox's latest 50 executions.",
      footer = "  cubby execution ls jobs")
  static final class ListExecutions extends ClientCommand {
    @Mixin SandboxArgument sandbox = new SandboxArgument();
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ExecutionPage page = sandbox.in(cubby).executions(null);
      Table table = new Table().row("EXECUTION", "STATE", "EXIT", "CREATED", "REASON");
      page.executions()
          .forEach(each ->
              table.row(each.id(), each.state(), each.exitCode(), each.createdAt(), each.reason()));
      output.print(page, table::toString);
      return 0;
    }
  }

  @Command(
      name = "cancel",
      description = "End an execution, and a sandbox that has --terminate-on-abort with it.",
      footer = "  cubby execution cancel jobs EXECUTION --dry-run")
  static final class Cancel extends ClientCommand {
    @Mixin Which execution = new Which();

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Execution result = dryRun ? execution.in(cubby).cancelDryRun() : execution.in(cubby).cancel();
      output.print(
          result,
          () ->
              Printable.line(
                  dryRun
                      ? "Cancelling would lose: " + result.wouldLose()
                      : result.id() + " " + Json.name(result.state())));
      return 0;
    }
  }

  /** Returns the exit code. */
  static int follow(ExecutionClient execution, Output output) throws IOException {
    Execution ended = output.json ? execution.await() : execution.stream(LogsCommand::copy);
    if (output.json) {
      Output.line(Printable.json(ended));
    } else if (ended.reason() != null) {
      Output.remark(ended.reason());
    }
    return exitCode(ended);
  }

  static int exitCode(Execution ended) {
    // A newer server may have a state that reads as null.
    return switch (requireNonNullElse(ended.state(), Execution.State.FAILED)) {
      case SUCCEEDED -> 0;
      case TIMED_OUT -> PassesExitCode.TIMED_OUT;
      case QUEUED, RUNNING, FAILED, CANCELLED ->
          Math.max(1, requireNonNullElse(ended.exitCode(), 1));
    };
  }
}
