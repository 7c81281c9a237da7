package dev.cubby.core.member;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.Keys;

/** The services for members. */
public record People(SignIns signIns, Invitations invitations, Members members) {
  public static People of(Context context, Keys keys) {
    SignIns signIns = new SignIns(context);
    Invitations invitations = new Invitations(context, keys, signIns);
    return new People(signIns, invitations, new Members(context, invitations));
  }
}
