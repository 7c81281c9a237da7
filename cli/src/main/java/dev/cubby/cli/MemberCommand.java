package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Invitation;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.Member;
import dev.cubby.sdk.MemberList;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "member",
    description = "Invite, list and remove the people who use the dashboard.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      MemberCommand.Invite.class,
      MemberCommand.ListMembers.class,
      MemberCommand.Change.class,
      MemberCommand.Reset.class,
      MemberCommand.Remove.class,
      MemberCommand.Uninvite.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby member invite --scope read", "  cubby member ls"})
final class MemberCommand {
  private static final String SCOPES =
      "read (look), write (also use sandboxes) or admin (also manage the project)";

  private MemberCommand() {}

  /** A command on one member. */
  abstract static class OnMember extends ClientCommand {
    @Parameters(index = "0", paramLabel = "MEMBER", description = "A member's name or id.")
    String member = "";

    @Mixin Output output = new Output();
  }

  @Command(
      name = "invite",
      description = "Print a link with which one person joins the project.",
      footer = "  cubby member invite --scope admin")
  static final class Invite extends ClientCommand {
    @Option(
        names = "--scope",
        paramLabel = "SCOPE",
        description = SCOPES + ", or owner (everything, in every project). Default: write.")
    @Nullable Scope scope;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Invitation invitation = cubby.members().invite(new InvitationRequest(scope, null));
      output.print(invitation, () -> Printable.line(requireNonNull(invitation.url())));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the members and the unused invitations.",
      footer = "  cubby member ls --json")
  static final class ListMembers extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      MemberList list = cubby.members().list();
      Table table = new Table().row("ID", "SCOPE", "NAME");
      list.members().forEach(member -> table.row(member.id(), member.scope(), member.name()));
      list.invitations()
          .forEach(each ->
              table.row(each.id(), each.scope(), "(a link from %s)".formatted(each.invitedBy())));
      output.print(list, table::toString);
      return 0;
    }
  }

  @Command(
      name = "set",
      description = "Change what a member may do.",
      footer = "  cubby member set \"$name\" read")
  static final class Change extends OnMember {
    @Parameters(index = "1", paramLabel = "SCOPE", description = SCOPES + ".")
    Scope scope = Scope.READ;

    @Override
    int run(CubbyClient cubby) throws IOException {
      Member changed = cubby.members().change(member, scope);
      output.print(
          changed,
          () -> Printable.line(changed.name() + " has the scope " + Json.name(changed.scope())));
      return 0;
    }
  }

  @Command(
      name = "reset",
      description = "Print a link with which a member sets a new password.",
      footer = "  cubby member reset \"$name\"")
  static final class Reset extends OnMember {
    @Override
    int run(CubbyClient cubby) throws IOException {
      Invitation invitation = cubby.members().invite(new InvitationRequest(null, member));
      output.print(invitation, () -> Printable.line(requireNonNull(invitation.url())));
      return 0;
    }
  }

  @Command(
      name = "rm",
      description = "Take a member out of the project. The keys that they made stay.",
      footer = "  cubby member rm \"$name\"")
  static final class Remove extends OnMember {
    @Override
    int run(CubbyClient cubby) throws IOException {
      Member removed = cubby.members().remove(member);
      output.print(removed, () -> Printable.line(removed.name() + " removed"));
      return 0;
    }
  }

  @Command(
      name = "uninvite",
      description = "Withdraw an unused link.",
      footer = "  cubby member uninvite \"$id\"")
  static final class Uninvite extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The invitation's id, from `cubby member ls`.")
    String id = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Invitation invitation = cubby.members().revokeInvitation(id);
      output.print(invitation, () -> Printable.line(invitation.id() + " withdrawn"));
      return 0;
    }
  }
}
