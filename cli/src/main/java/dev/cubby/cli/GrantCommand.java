package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Grant;
import dev.cubby.sdk.GrantList;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "grant",
    description = "List and disconnect the apps that members have approved.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {GrantCommand.ListGrants.class, GrantCommand.Revoke.class},
    footerHeading = "%nExamples:%n",
    footer = "  cubby grant ls")
final class GrantCommand {
  private GrantCommand() {}

  @Command(
      name = "ls",
      description = "List the connected apps.",
      footer = "  cubby grant ls --json")
  static final class ListGrants extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Grant> grants = cubby.grants();
      Table table = new Table().row("ID", "MEMBER", "SCOPE", "FOR", "REFRESHED", "AT", "APP");
      grants.forEach(each ->
          table.row(
              each.id(),
              each.member(),
              each.scope(),
              each.resource(),
              each.refreshedAt(),
              each.returnsTo(),
              each.app()));
      output.print(new GrantList(grants), table::toString);
      return 0;
    }
  }

  @Command(
      name = "revoke",
      description = "Make an app's tokens stop working.",
      footer = "  cubby grant revoke \"$id\"")
  static final class Revoke extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The grant's id, from `cubby grant ls`.")
    String id = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Grant grant = cubby.revokeGrant(id);
      output.print(grant, () -> Printable.line(grant.id() + " revoked"));
      return 0;
    }
  }
}
