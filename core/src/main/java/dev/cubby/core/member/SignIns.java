package dev.cubby.core.member;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Signs members in and out, and says as whom a session acts. */
public final class SignIns {
  private static final int MAX_SESSIONS = 20;

  private final Context context;
  private final Store store;
  private final Passwords passwords = new Passwords();
  private final Attempts attempts;

  /** A new session. */
  public record Begun(Credential credential, Duration lifetime, SignedIn view) {}

  SignIns(Context context) {
    this.context = context;
    this.store = context.store();
    this.attempts = new Attempts(context);
  }

  /** {@code address} is where the request came from. */
  public Begun signIn(String name, String password, String address) {
    Account account = verify(name, password, address).orElseThrow(this::wrongPassword);
    return store.write(db -> {
      if (!MemberTable.find(db, account.id()).equals(Optional.of(account))) {
        throw wrongPassword(); // It was changed while the old one was being checked.
      }
      audit(db, account, "session.begin", "From " + address);
      return begin(db, account, null);
    });
  }

  public void signOut(Credential credential) {
    Optional<Account> account = find(credential);
    store.change(db -> {
      db.execute("DELETE FROM sessions WHERE secret_hash = ?", credential.hash());
      account.ifPresent(known -> audit(db, known, "session.end", null));
    });
  }

  /** Ends the member's sessions, and begins a new one. */
  public Begun changePassword(
      Credential credential, String current, String password, String address) {
    Account account = require(credential);
    if (verify(account.name(), current, address).isEmpty()) {
      throw CubbyException.invalid(
          "That is not your present password.",
          "Type it again, or ask the owner for a link that sets a new one.");
    }
    String hash = passwords.hash(password);
    return store.write(db -> {
      MemberTable.setPassword(db, account, hash);
      audit(db, account, "session.password", "From " + address);
      return begin(db, account, null);
    });
  }

  /** {@code about} is the id of a sandbox, takeover or report whose project is wanted. */
  public SignedIn describe(Credential credential, @Nullable String about) {
    Account account = require(credential);
    return store.read(db ->
        view(db, account, about == null || !Ids.isId(about) ? null : holder(db, about), null));
  }

  /**
   * A project that the member is not in is not found. {@code project} may be left out by a member
   * of one.
   */
  public Caller caller(Credential credential, @Nullable String project) {
    Account account = require(credential);
    return store
        .read(db -> project == null ? onlyProject(db, account) : ProjectTable.find(db, project))
        .flatMap(id -> actAs(account, id))
        .map(caller -> caller.inSession(credential.hash()))
        .orElseThrow(() ->
            CubbyException.notFound(
                "You are in no project \"%s\"."
                    .formatted(Texts.abbreviate(String.valueOf(project), 70)),
                "Choose one of your projects, or ask for an invitation."));
  }

  /** Empty unless the session is live, and its member is in the project. */
  public Optional<Caller> callerIn(Credential credential, ProjectId project) {
    return find(credential)
        .flatMap(account -> actAs(account, project))
        .map(caller -> caller.inSession(credential.hash()));
  }

  public void collect() {
    store.change(db -> db.execute("DELETE FROM sessions WHERE expires_at <= ?", context.now()));
  }

  public static CubbyException notSignedIn() {
    return new CubbyException(
        ErrorCode.UNAUTHENTICATED,
        "You are not signed in, or your session has ended.",
        "Sign in to the dashboard.");
  }

  Passwords passwords() {
    return passwords;
  }

  Account require(Credential credential) {
    return find(credential).orElseThrow(SignIns::notSignedIn);
  }

  /** The account, if that is its password. */
  Optional<Account> verify(String name, String password, String address) {
    Optional<Account> account = store.read(db -> MemberTable.find(db, name));
    boolean right =
        attempts.guess(
            Account.fold(account.map(Account::name).orElse(name)),
            address,
            () ->
                passwords.matches(
                    password, account.map(Account::passwordHash).orElse(Passwords.DECOY)));
    if (!right) {
      // What was typed for a name that nobody has may be a password.
      Deed refusal =
          new Deed(
              null,
              account.map(Account::name).orElse("(unknown name)"),
              account.map(Account::id).orElse(null),
              "session.refused",
              null,
              "From " + address);
      store.change(db -> AuditTable.add(db, refusal, context.now()));
    }
    return account.filter(_ -> right);
  }

  void audit(Sql db, Account account, String action, @Nullable String detail) {
    AuditTable.add(
        db, new Deed(null, account.name(), account.id(), action, null, detail), context.now());
  }

  Begun begin(Sql db, Account account, @Nullable String project) {
    Credential credential = Credential.random();
    Duration lifetime = context.settings().get(Settings.SESSION_LIFETIME);
    db.execute(
        """
        DELETE FROM sessions WHERE member_id = ? AND secret_hash NOT IN (
          SELECT secret_hash FROM sessions WHERE member_id = ? ORDER BY expires_at DESC LIMIT ?)
        """,
        account.id(),
        account.id(),
        MAX_SESSIONS - 1);
    db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?)",
        credential.hash(),
        account.id(),
        context.now().plus(lifetime));
    return new Begun(credential, lifetime, view(db, account, project, credential.proof()));
  }

  private Optional<Account> find(Credential credential) {
    return store.read(db ->
        db.select(
                "SELECT m.* FROM sessions JOIN members m ON m.id = member_id WHERE secret_hash = ?"
                    + " AND expires_at > ?",
                credential.hash(),
                context.now())
            .first(MemberTable::account));
  }

  private Optional<Caller> actAs(Account account, ProjectId project) {
    Optional<Caller> caller = store.read(db -> MemberTable.caller(db, account, project));
    if (caller.isPresent() || !account.owner()) {
      return caller;
    }
    return store.write(db -> {
      MemberTable.grant(db, account.id(), project, Scope.OWNER);
      return MemberTable.caller(db, account, project);
    });
  }

  private SignedIn view(
      Sql db, Account account, @Nullable String projectId, @Nullable String proof) {
    List<Project> projects = MemberTable.projects(db, account);
    return new SignedIn(
        account.id(),
        account.name(),
        account.owner(),
        projects,
        projects.stream()
            .filter(each -> each.id().equals(projectId))
            .findFirst()
            .map(Project::name)
            .orElse(null),
        PublicUrl.of(context.settings()).toString(),
        proof);
  }

  private CubbyException wrongPassword() {
    return new CubbyException(
        ErrorCode.UNAUTHENTICATED,
        "That name and password do not match.",
        "Try again, or ask the owner for a link that sets a new password.");
  }

  private static Optional<ProjectId> onlyProject(Sql db, Account account) {
    List<Project> projects = MemberTable.projects(db, account);
    if (projects.size() != 1) {
      throw CubbyException.invalid(
          "You are in several projects.", "Name one in the query, as project.");
    }
    return Optional.of(new ProjectId(projects.getFirst().id()));
  }

  private static @Nullable String holder(Sql db, String id) {
    return db.select(
            """
            SELECT project_id FROM sandboxes WHERE id IN (?, (SELECT sandbox_id FROM takeovers WHERE id = ?))
            UNION ALL SELECT project_id FROM reviews v JOIN reports p ON review_id = v.id WHERE p.id = ?
            """,
            id,
            id,
            id)
        .first(Row::asText)
        .orElse(null);
  }
}
