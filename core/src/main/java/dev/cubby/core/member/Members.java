package dev.cubby.core.member;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Member;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.MemberList;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;

/** What a project's admins can do with its members. */
public final class Members {
  private final Context context;
  private final Store store;
  private final Invitations invitations;

  Members(Context context, Invitations invitations) {
    this.context = context;
    this.store = context.store();
    this.invitations = invitations;
  }

  public MemberList list(Caller caller) {
    return new MemberList(
        store.read(db -> MemberTable.of(db, caller.project())), invitations.list(caller));
  }

  public Member change(Caller caller, String nameOrId, MemberChange change) {
    caller.require(Scope.ADMIN);
    requireForPeople(change.scope());
    return store.write(db -> {
      Member member = find(db, caller, nameOrId);
      if (member.scope() == Scope.OWNER || change.scope() == Scope.OWNER) {
        throw CubbyException.invalid(
            "An owner has every project, so that scope is not changed in one.",
            "Send an invitation with the scope owner to make one. To unmake one, remove them and"
                + " invite them again.");
      }
      MemberTable.grant(db, member.id(), caller.project(), change.scope());
      AuditTable.add(
          db,
          Deed.of(
              caller, "member.change", member.name(), "To the scope " + Json.name(change.scope())),
          context.now());
      return find(db, caller, member.id());
    });
  }

  /** Their links, apps and invitations end with it. The API keys that they made do not. */
  public Member remove(Caller caller, String nameOrId) {
    caller.require(Scope.ADMIN);
    return store.write(db -> {
      Member member = find(db, caller, nameOrId);
      caller.require(member.scope());
      MemberTable.remove(db, member.id(), caller.project());
      AuditTable.add(db, Deed.of(caller, "member.remove", member.name(), null), context.now());
      return member;
    });
  }

  static void requireForPeople(Scope scope) {
    if (scope == Scope.INGEST) {
      throw CubbyException.invalid(
          "The scope ingest is for keys alone.", "Give a member read, write or admin.");
    }
  }

  static CubbyException unknown(String nameOrId) {
    return CubbyException.notFound(
        "There is no member \"%s\" here.".formatted(Texts.abbreviate(nameOrId, 90)),
        "List the members to see their names.");
  }

  private static Member find(Sql db, Caller caller, String nameOrId) {
    String folded = Account.fold(nameOrId);
    return MemberTable.of(db, caller.project()).stream()
        .filter(member -> member.id().equals(folded) || Account.fold(member.name()).equals(folded))
        .findFirst()
        .orElseThrow(() -> unknown(nameOrId));
  }
}
