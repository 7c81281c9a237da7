package dev.cubby.sdk;

/** The calls on a project's members. All but listing them need the scope admin. */
public final class MemberClient {
  private static final Route MEMBERS = Route.of("/v1/members");
  private static final Route INVITATIONS = Route.of("/v1/invitations");

  private final Transport transport;

  MemberClient(Transport transport) {
    this.transport = transport;
  }

  public MemberList list() {
    return transport.get(MEMBERS, MemberList.class);
  }

  /** Only this answer holds the link. */
  public Invitation invite(InvitationRequest request) {
    return transport.post(INVITATIONS, request, Invitation.class);
  }

  public Invitation revokeInvitation(String invitationId) {
    return transport.delete(INVITATIONS.id("invitation", invitationId), Invitation.class);
  }

  public Member change(String nameOrId, Scope scope) {
    return transport.post(MEMBERS.id("member", nameOrId), new MemberChange(scope), Member.class);
  }

  public Member remove(String nameOrId) {
    return transport.delete(MEMBERS.id("member", nameOrId), Member.class);
  }
}
