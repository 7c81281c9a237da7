package dev.cubby.server.rest;

import dev.cubby.core.member.Invitations;
import dev.cubby.core.member.Members;
import dev.cubby.sdk.Invitation;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.Member;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.MemberList;
import java.util.List;

/** The routes of a project's members and invitations. */
final class MemberRoutes {
  private MemberRoutes() {}

  static List<Route> of(Members members, Invitations invitations) {
    return List.of(
        Route.of(
                "GET /v1/members",
                "listMembers",
                "List the project's members and unused invitations.")
            .returns(MemberList.class, call -> members.list(call.caller())),
        Route.of(
                "POST /v1/members/{member}",
                "changeMember",
                "Change what a member may do. Needs the scope admin.")
            .body(MemberChange.class)
            .returns(
                Member.class,
                call ->
                    members.change(
                        call.caller(), call.path("member"), call.body(MemberChange.class))),
        Route.of(
                "DELETE /v1/members/{member}",
                "removeMember",
                "Take a member out of the project; an owner, out of all. Needs the scope admin.")
            .returns(Member.class, call -> members.remove(call.caller(), call.path("member"))),
        Route.of(
                "POST /v1/invitations",
                "createInvitation",
                "Make a link that works once, to join or to set a new password. Needs the scope"
                    + " admin.")
            .body(InvitationRequest.class)
            .returns(
                Invitation.class,
                call -> invitations.create(call.caller(), call.body(InvitationRequest.class))),
        Route.of(
                "DELETE /v1/invitations/{invitationId}",
                "revokeInvitation",
                "Withdraw an unused link.")
            .returns(
                Invitation.class,
                call -> invitations.revoke(call.caller(), call.path("invitationId"))));
  }
}
