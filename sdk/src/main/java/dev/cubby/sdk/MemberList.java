package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** Who is in a project, and who has been asked in. */
public record MemberList(
    List<Member> members,
    @Doc("Those not yet used. Needs the scope admin.") List<Invitation> invitations) {}
