package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.ServiceVersion;
import dev.cubby.sdk.VersionList;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "versions",
    description = {
      "Publish and list versions of services.",
      "`cubby snapshot rm SERVICE@LABEL` deletes one."
    },
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {VersionCommand.Publish.class, VersionCommand.ListVersions.class},
    footerHeading = "%nExamples:%n",
    footer = {"  cubby versions publish dev api v1", "  cubby wire site api --version v1"})
final class VersionCommand {
  private VersionCommand() {}

  @Command(
      name = "publish",
      description = "Keep a sandbox's files and one service's command as a version.",
      footer = "  cubby versions publish dev api v1 --git-sha \"$(git rev-parse HEAD)\"")
  static final class Publish extends ClientCommand {
    @Mixin SandboxArgument sandbox = new SandboxArgument();

    @Parameters(index = "1", paramLabel = "SERVICE", description = "One of its services.")
    String service = "";

    @Parameters(index = "2", paramLabel = "LABEL", description = "The version's name, such as v1.")
    String label = "";

    @Option(
        names = "--cmd",
        paramLabel = "LINE",
        description = "What starts it. Default: the service's command.")
    @Nullable String cmd;

    @Option(names = "--git-sha", paramLabel = "SHA", description = "The commit, for the record.")
    @Nullable String gitSha;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ServiceVersion version =
          sandbox.in(cubby).publish(new PublishRequest(service, label, cmd, gitSha));
      output.print(version, () -> Printable.line(version.snapshot()));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the published versions, newest first.",
      footer = "  cubby versions ls api")
  static final class ListVersions extends ClientCommand {
    @Parameters(arity = "0..1", paramLabel = "SERVICE", description = "Only those of this service.")
    @Nullable String service;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<ServiceVersion> versions = cubby.versions(service);
      Table table = new Table().row("SERVICE", "LABEL", "PORT", "CREATED", "COMMIT", "COMMAND");
      versions.forEach(each ->
          table.row(
              each.service(),
              each.label(),
              each.port(),
              each.createdAt(),
              each.gitSha(),
              each.cmd()));
      output.print(new VersionList(versions), table::toString);
      return 0;
    }
  }
}
