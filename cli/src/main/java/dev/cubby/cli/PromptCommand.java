package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.AgentCommand;
import dev.cubby.sdk.AgentCommandRequest;
import dev.cubby.sdk.AgentSandbox;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExecutionClient;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.PromptClient;
import dev.cubby.sdk.PromptRequest;
import dev.cubby.sdk.PromptResult;
import dev.cubby.sdk.Snapshot;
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
    name = "prompt",
    description = "Talk to the agent that lives in the project's lasting sandbox.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      PromptCommand.Send.class,
      PromptCommand.Run.class,
      PromptCommand.Status.class,
      PromptCommand.Reset.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby prompt send 'Write a plan to plan.md'", "  cubby prompt run -- cat plan.md"})
final class PromptCommand {
  private PromptCommand() {}

  @Command(
      name = "send",
      description = {
        "Prompt the agent, show its output as it comes, and exit as it does.",
        "If you interrupt this command, the agent goes on."
      },
      footer = {
        "  cubby prompt send 'Write a plan to plan.md'",
        "  cubby prompt send --timeout 30m - <task.md"
      })
  static final class Send extends ExecutionCommand.Following {
    private static final Duration BEAT = Duration.ofSeconds(2);

    @Parameters(
        paramLabel = "PROMPT",
        description = "The prompt, in quotes; - reads standard input.")
    String prompt = "";

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description = "Kill the agent after this long. Default: 5m.")
    @Nullable Duration timeout;

    @Option(names = "--key", paramLabel = "KEY", description = "Makes a repeat give the same turn.")
    @Nullable String key;

    @Option(
        names = {"-d", "--detach"},
        description = "Print the ids of its sandbox and execution, and do not wait.")
    boolean detach;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      PromptClient prompts = cubby.prompts();
      PromptResult sent =
          prompts.submit(
              PromptRequest.of(text()).withTimeout(timeout).withKey(key).withWait(Duration.ZERO));
      if (detach) {
        output.print(sent, () -> sent.sandboxId() + " " + sent.execId());
        return 0;
      }
      ExecutionClient turn = cubby.sandbox(sent.sandboxId()).execution(sent.execId());
      tellOfWait(turn);
      Execution execution = output.json ? turn.await() : turn.stream(LogsCommand::copy);
      PromptResult ended = prompts.await(sent.execId(), Duration.ZERO);
      Problem problem = ended.problem();
      if (output.json) {
        Output.line(Printable.json(ended));
      } else if (ended.state() == Execution.State.TIMED_OUT) { // Its output has been shown.
        Output.remark(
            "The agent did not finish in time, and was killed. Ask for less, or raise --timeout.");
      } else if (problem != null) {
        throw new CubbyException(problem);
      } else if (ended.message() != null) {
        Output.remark(ended.message());
      }
      return ExecutionCommand.exitCode(execution);
    }

    /** A first prompt may wait for minutes while the agent is installed. */
    private static void tellOfWait(ExecutionClient turn) {
      String told = null;
      for (Execution now = turn.await(BEAT);
          now.state() == Execution.State.QUEUED;
          now = turn.await(BEAT)) {
        if (now.reason() != null && !now.reason().equals(told)) {
          told = now.reason();
          Output.remark(told);
        }
      }
    }

    /** Reads more than the server takes, so that the refusal is its own. */
    private String text() {
      if (!prompt.equals("-")) {
        return prompt;
      }
      try {
        return new String(System.in.readNBytes(1 << 20), UTF_8).replaceFirst("^\uFEFF", "");
      } catch (IOException e) {
        throw LocalFailures.of("read the prompt", e);
      }
    }
  }

  @Command(
      name = "run",
      description =
          "Run a program in a throwaway copy of the agent's snapshot, and exit as it does.",
      footer = {"  cubby prompt run -- cat plan.md", "  cubby prompt run -C app -- npm test"})
  static final class Run extends ExecutionCommand.Following {
    @Parameters(
        arity = "1..*",
        paramLabel = "COMMAND",
        description = "A program and its arguments, which no shell reads.")
    List<String> command = new ArrayList<>();

    @Option(
        names = {"-C", "--cwd"},
        paramLabel = "DIR",
        description = "The directory to run in.")
    @Nullable String cwd;

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description = "Such as 30s. Default: 10m.")
    @Nullable Duration timeout;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      AgentCommand begun =
          cubby
              .prompts()
              .run(
                  new AgentCommandRequest(
                      command.getFirst(),
                      command.subList(1, command.size()),
                      cwd,
                      timeout == null ? null : timeout.toMillis() / 1000.0));
      return ExecutionCommand.follow(
          cubby.sandbox(begun.sandboxId()).execution(begun.execId()), output);
    }
  }

  @Command(
      name = "status",
      description = "Show the agent's sandbox, its snapshot and its latest prompts.",
      footer = "  cubby prompt status")
  static final class Status extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      AgentSandbox home = cubby.prompts().status();
      Snapshot snapshot = home.snapshot();
      Table facts =
          new Table()
              .row("AGENT", "SANDBOX", "STATUS", "SAVED")
              .row(
                  requireNonNullElse(home.agent(), "none"),
                  home.sandboxId(),
                  home.status(),
                  snapshot == null ? null : snapshot.createdAt());
      Table prompts = new Table().row("EXECUTION", "STATE", "EXIT", "CREATED", "PROMPT");
      home.prompts()
          .forEach(each ->
              prompts.row(
                  each.execId(), each.state(), each.exitCode(), each.createdAt(), each.prompt()));
      output.print(
          home, () -> home.prompts().isEmpty() ? facts.toString() : facts + "\n\n" + prompts);
      return 0;
    }
  }

  @Command(
      name = "reset",
      description = "Stop the agent's sandbox and delete its snapshot, so that it starts afresh.",
      footer = "  cubby prompt reset --dry-run")
  static final class Reset extends ClientCommand {
    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      output.removal(dryRun ? cubby.prompts().resetDryRun() : cubby.prompts().reset());
      return 0;
    }
  }
}
