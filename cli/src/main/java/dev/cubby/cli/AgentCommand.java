package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.agent.Controls;
import dev.cubby.cli.agent.Environments;
import dev.cubby.cli.agent.Permissions;
import dev.cubby.cli.agent.Programs;
import dev.cubby.cli.agent.Provider;
import dev.cubby.cli.agent.Session;
import dev.cubby.cli.agent.Setup;
import dev.cubby.cli.agent.Status;
import dev.cubby.cli.agent.Supervisor;
import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "agent",
    description =
        "Run Claude Code, Codex or Gemini CLI on this computer, and resume it whenever its review"
            + " is answered.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      AgentCommand.Start.class,
      AgentCommand.ListSessions.class,
      AgentCommand.Show.class,
      AgentCommand.Send.class,
      AgentCommand.Retry.class,
      AgentCommand.Recover.class,
      AgentCommand.Stop.class,
      AgentCommand.Supervise.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby agent start --provider codex --cli codex --cwd . --prompt-file task.md",
      "  cubby agent status --session \"$session\""
    })
final class AgentCommand {
  private AgentCommand() {}

  /** Each of them ends by printing the session's status. */
  @Command(footerHeading = "%nExamples:%n", sortOptions = false, abbreviateSynopsis = true)
  abstract static class Action implements Callable<Integer> {
    @Mixin Output output = new Output();

    abstract Session act() throws IOException, InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
      try {
        Status status = Status.of(act());
        output.print(status, () -> describe(status));
        return 0;
      } catch (IOException e) {
        throw LocalFailures.of("go on", e);
      }
    }
  }

  abstract static class OnSession extends Action {
    @Option(
        names = "--session",
        paramLabel = "DIR",
        required = true,
        description = "The folder that start printed.")
    String folder = "";

    abstract void control(Controls controls) throws IOException, InterruptedException;

    @Override
    final Session act() throws IOException, InterruptedException {
      Session session = Session.open(folder);
      control(new Controls(session));
      return session;
    }
  }

  @Command(
      name = "start",
      description = {
        "Begin a conversation, leave a supervisor running, and print its session.",
        "The model's key comes from ANTHROPIC_API_KEY, CODEX_API_KEY or OPENAI_API_KEY, or"
            + " GEMINI_API_KEY, and is never saved."
      },
      footer =
          "  cubby agent start --provider claude-code --cli claude --cwd . --prompt-file task.md")
  static final class Start extends Action {
    @Option(
        names = "--provider",
        paramLabel = "NAME",
        required = true,
        description = "claude-code, codex or gemini.")
    String provider = "";

    @Option(
        names = "--cli",
        paramLabel = "PATH",
        required = true,
        description = "Its program, or that program's name on the PATH.")
    String cli = "";

    @Option(
        names = "--cwd",
        paramLabel = "DIR",
        required = true,
        description = "The folder that it works in.")
    String cwd = "";

    @Option(
        names = "--prompt-file",
        paramLabel = "FILE",
        required = true,
        description = "The first prompt; - for standard input.")
    String promptFile = "";

    @Option(names = "--model", paramLabel = "NAME", description = "Default: the CLI's own.")
    @Nullable String model;

    @Option(
        names = "--permissions",
        paramLabel = "PROFILE",
        description =
            "What it may do on this computer: read (the default), edit (its folder too) or full.")
    String permissions = "read";

    @Option(
        names = "--accept-guests",
        description = "Resume it, with no member's approval, for anyone who has a review's link.")
    boolean acceptGuests;

    @Mixin Connection connection = new Connection();

    @Override
    Session act() throws IOException, InterruptedException {
      Provider chosen = Provider.parse(provider);
      Path folder = TypedPaths.real(cwd);
      if (!Files.isDirectory(folder)) {
        throw CubbyException.invalid(
            folder + " is not a folder.", "Pass the one that the agent is to work in as --cwd.");
      }
      String prompt = TypedText.read(promptFile, "prompt");
      Setup setup =
          new Setup(
              Setup.FORMAT,
              UUID.randomUUID().toString(),
              chosen,
              Programs.require(cli).toString(),
              folder.toString(),
              model == null || model.isBlank() ? null : model.strip(),
              Permissions.parse(permissions),
              acceptGuests,
              Environments.toSave(chosen, System.getenv()),
              connection.asOption(),
              connection.hasKey());
      try (CubbyClient cubby = connection.open(Duration.ZERO)) {
        return Controls.start(cubby, setup, prompt);
      }
    }
  }

  @Command(
      name = "ls",
      description = "List your sessions on this computer.",
      footerHeading = "%nExamples:%n",
      footer = "  cubby agent ls")
  static final class ListSessions implements Callable<Integer> {
    @Mixin Output output = new Output();

    @Override
    public Integer call() throws IOException {
      List<Status> all = new ArrayList<>();
      for (Session session : Session.all()) {
        all.add(Status.of(session));
      }
      Table table = new Table().row("STATE", "CHANGED", "PROVIDER", "FOLDER", "SESSION");
      all.forEach(each ->
          table.row(
              each.state(), each.changedAt(), each.provider().label(), each.cwd(), each.session()));
      output.print(Map.of("sessions", all), table::toString);
      return 0;
    }
  }

  @Command(
      name = "status",
      description = "Show a session and its turns.",
      footer = "  cubby agent status --session \"$session\" --json")
  static final class Show extends OnSession {
    @Override
    void control(Controls controls) {}
  }

  @Command(
      name = "send",
      description = "Queue a prompt of your own as a turn.",
      footer = "  cubby agent send --session \"$session\" 'Make the button blue'")
  static final class Send extends OnSession {
    @Parameters(arity = "0..1", paramLabel = "PROMPT", description = "The text.")
    @Nullable String text;

    @Option(
        names = "--prompt-file",
        paramLabel = "FILE",
        description = "Read it from here; - for standard input.")
    @Nullable String file;

    @Override
    void control(Controls controls) throws IOException {
      if (text != null && file != null) {
        throw CubbyException.invalid(
            "There are two prompts.", "Pass PROMPT or --prompt-file, not both.");
      }
      controls.send(
          file == null
              ? TypedText.checked(requireNonNullElse(text, ""), "prompt")
              : TypedText.read(file, "prompt"));
    }
  }

  @Command(
      name = "retry",
      description =
          "Repeat the turn that failed or is uncertain. The agent may do some things twice.",
      footer = "  cubby agent retry --session \"$session\"")
  static final class Retry extends OnSession {
    @Option(names = "--skip", description = "Pass over it instead, and set its report aside.")
    boolean skip;

    @Option(
        names = "--anew",
        description = "Go on in a new conversation, if the CLI cannot resume this one.")
    boolean anew;

    @Override
    void control(Controls controls) throws IOException {
      controls.retry(skip, anew);
    }
  }

  @Command(
      name = "recover",
      description = "Start a supervisor after a crash, a reboot or a stop, with this shell's keys.",
      footer = "  cubby agent recover --session \"$session\"")
  static final class Recover extends OnSession {
    @Override
    void control(Controls controls) throws IOException, InterruptedException {
      controls.recover();
    }
  }

  @Command(
      name = "stop",
      description = "End the supervisor and any turn. The session and its sandboxes stay.",
      footer = "  cubby agent stop --session \"$session\"")
  static final class Stop extends OnSession {
    @Override
    void control(Controls controls) throws IOException, InterruptedException {
      controls.stop();
    }
  }

  /** What start and recover leave running. */
  @Command(name = "supervise", hidden = true)
  static final class Supervise extends OnSession {
    @Mixin Connection connection = new Connection();

    @Override
    void control(Controls controls) throws IOException, InterruptedException {
      new Supervisor(controls.session(), () -> connection.open(Duration.ZERO)).run();
    }
  }

  private static String describe(Status status) {
    Table facts =
        new Table()
            .row("session", status.session())
            .row("state", status.state())
            .row("pid", status.pid())
            .row("provider", status.provider().label())
            .row("folder", status.cwd())
            .row("permissions", status.permissions())
            .row("native id", status.nativeId());
    Table turns = new Table().row("TURN", "FROM", "STATE");
    status
        .turns()
        .forEach(
            turn -> turns.row(turn.id(), requireNonNullElse(turn.reportId(), "you"), turn.state()));
    Stream<String> lastWords =
        status.turns().reversed().stream()
            .filter(turn -> turn.detail() != null && !turn.detail().isEmpty())
            .limit(1)
            .map(turn -> "Turn %d: %s".formatted(turn.id(), turn.detail()));
    return Stream.concat(
            Stream.of(facts.toString(), turns.toString()),
            Stream.concat(
                    lastWords, Stream.of(status.trouble(), status.next()).filter(Objects::nonNull))
                .map(Printable::lines))
        .collect(Collectors.joining("\n\n"));
  }
}
