package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.host.BackupCommand;
import dev.cubby.cli.host.DownCommand;
import dev.cubby.cli.host.RestoreCommand;
import dev.cubby.cli.host.ServerCommand;
import dev.cubby.cli.host.UpCommand;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The cubby command. */
@Command(
    name = "cubby",
    description = "Sandbox computers for AI agents, on your own hardware.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Cubby.Version.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby up",
      "  cubby run -- python3 -c 'print(6 * 7)'",
      "  cubby start --name dev && cubby shell dev",
      "",
      "Each command explains itself: cubby COMMAND --help"
    })
public final class Cubby {
  /** In the order of the help. */
  private static final List<Class<?>> CLIENT_COMMANDS =
      List.of(
          DoctorCommand.class,
          LoginCommand.class,
          LoginCommand.Logout.class,
          McpCommand.class,
          AgentCommand.class,
          RunCommand.class,
          StartCommand.class,
          ListCommand.class,
          StatusCommand.class,
          ExecCommand.class,
          CodeCommand.class,
          BuildCommand.class,
          ShellCommand.class,
          ProcessesCommand.class,
          LogsCommand.class,
          KillCommand.class,
          ExecutionCommand.class,
          PromptCommand.class,
          ShotCommand.class,
          InputCommand.class,
          CdpCommand.class,
          SyncCommand.class,
          PullCommand.class,
          CopyCommand.class,
          GetCommand.class,
          UploadCommand.class,
          ArtifactCommand.class,
          CheckpointCommand.class,
          DiffCommand.class,
          RewindCommand.class,
          ForkCommand.class,
          RestCommand.Freeze.class,
          RestCommand.Park.class,
          RestCommand.Wake.class,
          WireCommand.class,
          EntriesCommand.Tail.class,
          EntriesCommand.Search.class,
          EntriesCommand.Errors.class,
          SceneCommand.class,
          TakeoverCommand.class,
          ReviewCommand.class,
          ReportCommand.class,
          InboxCommand.class,
          InboxCommand.SendFeedback.class,
          ExposeCommand.class,
          RenewCommand.class,
          StopCommand.class,
          SnapshotCommand.class,
          WorkspaceCommand.class,
          VersionCommand.class,
          SecretCommand.class,
          EgressCommand.class,
          EnvironmentCommand.class,
          DeviceCommand.class,
          ToolchainCommand.class,
          CacheCommand.class,
          ImageCommand.class,
          SpaceCommand.class,
          UsageCommand.class,
          CreditsCommand.class,
          AuditCommand.class,
          KeyCommand.class,
          GrantCommand.class,
          MemberCommand.class,
          ProjectCommand.class,
          CompletionCommand.class);

  /** The client-only package lacks the libraries that a host needs. */
  private static final List<Class<?>> SUBCOMMANDS =
      Boolean.getBoolean("cubby.client-only")
          ? CLIENT_COMMANDS
          : Stream.concat(
                  Stream.of(
                      UpCommand.class,
                      DownCommand.class,
                      ServerCommand.class,
                      BackupCommand.class,
                      RestoreCommand.class),
                  CLIENT_COMMANDS.stream())
              .toList();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Cubby() {}

  public static void main(String[] args) {
    // Libraries would otherwise chatter on standard output. The server and the worker choose their
    // own.
    System.getProperties().putIfAbsent("logback.configurationFile", "dev/cubby/cli/logback.xml");
    System.exit(run(args.length == 0 ? new String[] {"--help"} : args));
  }

  static int run(String... args) {
    // Jackson takes as long to start as picocli, so they do it side by side.
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          var _ = Json.MAPPER.readerFor(SandboxPage.class);
        });
    return commandLine(args).execute(args);
  }

  /** With no arguments, it has every subcommand. */
  public static CommandLine commandLine(String... args) {
    // No option has these types, and loading them slows every start.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.setProperty("picocli.disable.closures", "true"); // So does a search for Groovy.
    CommandLine cubby = new CommandLine(new Cubby());
    subcommandsFor(args).forEach(cubby::addSubcommand);
    FailureReport report = new FailureReport(args);
    return cubby
        .setExpandAtFiles(false) // An argument such as @types/node is only text.
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setParameterExceptionHandler(report)
        .setExecutionExceptionHandler(report);
  }

  /** Modelling every command is most of the start-up time, so a plain call gets only its own. */
  private static List<Class<?>> subcommandsFor(String[] args) {
    if (args.length > 0 && !args[0].equals("completion")) {
      for (Class<?> command : SUBCOMMANDS) {
        if (command.getAnnotation(Command.class).name().equals(args[0])) {
          return List.of(command);
        }
      }
    }
    return SUBCOMMANDS;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Cubby.class.getPackage().getImplementationVersion();
      return new String[] {"cubby " + requireNonNullElse(version, "(not packaged)")};
    }
  }
}
