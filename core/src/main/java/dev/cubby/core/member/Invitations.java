package dev.cubby.core.member;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.project.Keys;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Invitation;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Links that work once: to join a project, to become an owner, or to set a new password. */
public final class Invitations {
  private static final int MAX_OPEN = 100;
  private static final int MAX_MEMBERS = 1000;
  private static final String ROWS =
      """
      SELECT i.*, p.name AS project, m.name AS member FROM invitations i JOIN projects p ON p.id = project_id
      LEFT JOIN members m ON m.id = member_id WHERE expires_at > ? AND
      """;

  private final Context context;
  private final Store store;
  private final Keys keys;
  private final SignIns signIns;

  private record Stored(Invitation view, ProjectId project, String makerKey) {}

  Invitations(Context context, Keys keys, SignIns signIns) {
    this.context = context;
    this.store = context.store();
    this.keys = keys;
    this.signIns = signIns;
  }

  public Invitation create(Caller caller, InvitationRequest request) {
    String forgetful = request.member();
    // A password opens the member's other projects too, which are not an admin's to give.
    Scope scope =
        forgetful == null ? requireNonNullElse(request.scope(), Scope.WRITE) : Scope.OWNER;
    caller.require(Scope.ADMIN);
    caller.require(scope);
    Members.requireForPeople(scope);
    String id = Ids.random("inv");
    String secret = Ids.randomText(40);
    Instant now = context.now();
    Invitation made =
        store.write(db -> {
          ProjectTable.lock(db, caller.project());
          db.execute("DELETE FROM invitations WHERE expires_at <= ?", now);
          if (scope == Scope.OWNER && forgetful == null && !MemberTable.hasOwner(db)) {
            // Each start prints one, and those in old logs must not go on working.
            db.execute("DELETE FROM invitations WHERE scope = 'OWNER' AND member_id IS NULL");
          }
          if (where(db, "project_id = ?", caller.project()).size() >= MAX_OPEN) {
            throw new CubbyException(
                ErrorCode.NO_CAPACITY,
                "A project has at most %d unused invitations.".formatted(MAX_OPEN),
                "Revoke one.");
          }
          db.execute(
              "INSERT INTO invitations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
              id,
              Secrets.hash(secret),
              caller.project(),
              scope,
              forgetful == null
                  ? null
                  : MemberTable.find(db, forgetful)
                      .orElseThrow(() -> Members.unknown(forgetful))
                      .id(),
              requireNonNull(caller.key()),
              caller.name(),
              now.plus(context.settings().get(Settings.INVITATION_LIFETIME)));
          Invitation stored = where(db, "i.id = ?", id).getFirst().view();
          AuditTable.add(
              db,
              Deed.of(
                  caller,
                  "member.invite",
                  id,
                  stored.member() == null
                      ? "With the scope " + Json.name(scope)
                      : "A new password for " + stored.member()),
              now);
          return stored;
        });
    return new Invitation(
        id,
        made.project(),
        scope,
        made.member(),
        made.invitedBy(),
        made.expiresAt(),
        DashboardUrls.join(context.settings(), secret));
  }

  public Invitation revoke(Caller caller, String id) {
    caller.require(Scope.ADMIN);
    Invitation invitation =
        list(caller).stream()
            .filter(each -> each.id().equals(id.strip()))
            .findFirst()
            .orElseThrow(() ->
                CubbyException.notFound(
                    "There is no unused invitation %s.".formatted(Texts.abbreviate(id, 60)),
                    "List the members to see the invitations."));
    store.change(db -> {
      db.execute("DELETE FROM invitations WHERE id = ?", invitation.id());
      AuditTable.add(db, Deed.of(caller, "member.uninvite", invitation.id(), null), context.now());
    });
    return invitation;
  }

  /** Says what a link is for, without using it. */
  public Invitation read(String secret) {
    return require(secret).view();
  }

  /** Uses a link as the member who is signed in. */
  public SignIns.Begun accept(String secret, Credential credential) {
    Stored invitation = require(secret);
    Account account = signIns.require(credential);
    if (invitation.view().member() != null) {
      throw CubbyException.invalid("This link sets a new password.", "Pass password.");
    }
    return use(invitation, _ -> account);
  }

  /** Uses a link as a new member, or as the one who has that name and password. */
  public SignIns.Begun accept(
      String secret, @Nullable String name, String password, String address) {
    Stored invitation = require(secret);
    String forgetful = invitation.view().member();
    if (forgetful != null) {
      String hash = signIns.passwords().hash(password);
      return use(
          invitation,
          db -> {
            Account account = MemberTable.find(db, forgetful).orElseThrow(Invitations::spent);
            MemberTable.setPassword(db, account, hash);
            return account;
          });
    }
    String checked = Account.checkName(requireNonNullElse(name, ""));
    if (store.read(db -> MemberTable.find(db, checked)).isPresent()) {
      Account known = signIns.verify(checked, password, address).orElseThrow(() -> taken(checked));
      return use(invitation, _ -> known);
    }
    String hash = signIns.passwords().hash(password);
    return use(
        invitation,
        db -> MemberTable.add(db, checked, hash, context.now()).orElseThrow(() -> taken(checked)));
  }

  /** Those that the caller could have made. */
  List<Invitation> list(Caller caller) {
    return store.read(db -> where(db, "project_id = ?", caller.project())).stream()
        .filter(each -> caller.may(Scope.ADMIN) && caller.may(each.view().scope()) && stands(each))
        .map(Stored::view)
        .toList();
  }

  /** A refusal rolls back, so it leaves the link unused. */
  private SignIns.Begun use(Stored invitation, Function<Sql, Account> who) {
    return store.write(db -> {
      if (db.execute("DELETE FROM invitations WHERE id = ?", invitation.view().id()) == 0) {
        throw spent();
      }
      Account account = who.apply(db);
      if (invitation.view().member() == null) {
        admit(db, account, invitation.project(), invitation.view().scope());
        AuditTable.add(
            db,
            new Deed(
                invitation.project(),
                account.name(),
                account.id(),
                "member.join",
                invitation.view().id(),
                null),
            context.now());
      }
      signIns.audit(db, account, "session.begin", "By the link " + invitation.view().id());
      return signIns.begin(
          db, MemberTable.find(db, account.id()).orElseThrow(), invitation.project().value());
    });
  }

  /** An invitation never lowers what a member may do. */
  private static void admit(Sql db, Account account, ProjectId project, Scope scope) {
    if (account.owner()
        || MemberTable.caller(db, account, project).filter(had -> had.may(scope)).isPresent()) {
      return;
    }
    if (MemberTable.of(db, project).size() >= MAX_MEMBERS) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "A project has at most %d members.".formatted(MAX_MEMBERS),
          "Ask an admin to remove one.");
    }
    MemberTable.grant(db, account.id(), project, scope);
  }

  private Stored require(String secret) {
    return store.read(db -> where(db, "secret_hash = ?", Secrets.hash(secret.strip()))).stream()
        .filter(this::stands)
        .findFirst()
        .orElseThrow(Invitations::spent);
  }

  /** It is worth no more than its maker's word still is. */
  private boolean stands(Stored invitation) {
    return keys.holder(invitation.makerKey())
        .filter(maker -> maker.may(Scope.ADMIN) && maker.may(invitation.view().scope()))
        .isPresent();
  }

  private List<Stored> where(Sql db, String condition, Object value) {
    return db.select(ROWS + condition + " ORDER BY expires_at", context.now(), value)
        .list(row ->
            new Stored(
                new Invitation(
                    row.text("id"),
                    row.text("project"),
                    Scope.valueOf(row.text("scope")),
                    row.textOrNull("member"),
                    row.text("maker_name"),
                    row.instant("expires_at"),
                    null),
                new ProjectId(row.text("project_id")),
                row.text("maker_key")));
  }

  private static CubbyException spent() {
    return new CubbyException(
        ErrorCode.ENDED,
        "This link has been used, has expired, was withdrawn, or is incomplete.",
        "If you used it, sign in. Otherwise ask for a new one; the owner gets theirs with: cubby"
            + " member invite --scope owner");
  }

  private static CubbyException taken(String name) {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "There is a member named \"%s\" already.".formatted(name),
        "If that is you, give your present password. If not, choose another name.");
  }
}
