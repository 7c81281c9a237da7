package dev.cubby.core.project;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyList;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes, checks and revokes API keys, and says who holds a key, a token or the id of one. */
public final class Keys {
  private static final String DEFAULT_PROJECT = "default";
  private static final int MAX_PER_PROJECT = 1000;

  /** An owner manages every key; an admin, those of the project that are no stronger. */
  private static final String MANAGED =
      """
      SELECT k.*, p.name AS project FROM api_keys k JOIN projects p ON p.id = k.project_id
      WHERE (? OR (k.project_id = ? AND k.scope <> 'OWNER'))
      """;

  private final Store store;
  private final InstantSource clock;

  public Keys(Store store, InstantSource clock) {
    this.store = store;
    this.clock = clock;
  }

  /** Makes {@code secret} the owner's key to the default project, in place of the earlier one. */
  public void installOwnerKey(String secret) {
    store.change(db -> {
      db.execute("DELETE FROM api_keys WHERE from_file AND secret_hash <> ?", Secrets.hash(secret));
      insert(
          db,
          ProjectTable.obtain(db, DEFAULT_PROJECT, clock.instant()),
          "owner",
          Scope.OWNER,
          secret,
          true);
    });
  }

  /**
   * Refuses a key that may only add log entries, so that nothing else has to ask whether a caller
   * may read.
   *
   * @param resource the path that is called, for which an OAuth token must have been issued
   */
  public Caller authenticate(@Nullable String secret, String resource) {
    Caller caller = identify(secret, resource);
    caller.require(Scope.READ);
    return caller;
  }

  /** As {@link #authenticate}, with a key of any scope. */
  public Caller identify(@Nullable String secret, String resource) {
    if (secret == null) {
      throw unauthenticated("The request has no API key or OAuth token.");
    }
    if (secret.startsWith(LentTokens.PREFIX)) {
      return store
          .read(db -> LentTokens.identify(db, secret, clock.instant()))
          .flatMap(loan -> holder(loan.key()).map(loan::borrower))
          .orElseThrow(() ->
              new CubbyException(
                  ErrorCode.UNAUTHENTICATED,
                  "This token has ended, with its prompt or with the credential of whoever sent"
                      + " that.",
                  "Read CUBBY_API_KEY afresh in each turn; do not save it."));
    }
    if (secret.startsWith(AccessTokens.PREFIX)) {
      return store.read(db -> AccessTokens.identify(db, secret, resource, clock.instant()));
    }
    return store
        .read(db ->
            db.select("SELECT * FROM api_keys WHERE secret_hash = ?", Secrets.hash(secret))
                .first(Keys::caller))
        .orElseThrow(() -> unauthenticated("The API key is unknown or has been revoked."));
  }

  /** Who acts with the key, membership or grant that has this id, unless it has been revoked. */
  public Optional<Caller> holder(String id) {
    if (Ids.isValid(Caller.GRANT_PREFIX, id)) {
      return store.read(db -> AccessTokens.holder(db, id, clock.instant()));
    }
    return store.read(db ->
        db.select(
"""
SELECT id, project_id, name, scope FROM api_keys WHERE id = ? UNION ALL
SELECT s.id, project_id, name, scope FROM memberships s JOIN members m ON m.id = member_id WHERE s.id = ?
""",
                id,
                id)
            .first(Keys::caller));
  }

  /** Whether the key, membership or grant that has this id is in force, with that scope. */
  public boolean allows(String id, Scope needed) {
    return holder(id).filter(now -> now.may(needed)).isPresent();
  }

  /** For an open connection: whether its caller would be let in again, with that scope. */
  public boolean stillAllows(Caller caller, Scope needed) {
    if (caller.isLent()
        && !store.read(
            db -> LentTokens.isHeldBy(db, requireNonNull(caller.session()), clock.instant()))) {
      return false;
    }
    return allows(requireNonNull(caller.key()), needed)
        && (caller.session() == null
            || caller.isLent()
            || store.read(db ->
                db.select(
                        "SELECT EXISTS (SELECT 1 FROM sessions WHERE secret_hash = ? AND expires_at"
                            + " > ?)",
                        caller.session(),
                        clock.instant())
                    .one(Row::asFlag)));
  }

  /** Refuses a project's name or id that is not the caller's. An absent one is. */
  public void requireProject(Caller caller, @Nullable String typed) {
    if (typed == null) {
      return;
    }
    String own =
        store.read(db ->
            db.select("SELECT name FROM projects WHERE id = ?", caller.project()).one(Row::asText));
    if (!own.equalsIgnoreCase(typed.strip()) && !caller.project().value().equals(typed.strip())) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This key belongs to the project \"%s\", not to \"%s\"."
              .formatted(own, Texts.abbreviate(typed, 70)),
          "Leave out project, or use a key of that project.");
    }
  }

  public ApiKey create(Caller caller, KeyRequest request) {
    Scope scope = requireNonNullElse(request.scope(), Scope.WRITE);
    caller.require(Scope.ADMIN);
    caller.require(scope);
    String name = Texts.label("name", request.name(), 100);
    if (name == null) {
      throw CubbyException.invalid("A key needs a name.", "Name it after who or what will use it.");
    }
    String secret =
        Objects.equals(request.e2b(), true)
            ? "e2b_" + Secrets.hash(Ids.randomText(40)).substring(0, 40)
            : "cubby_" + Ids.randomText(40);
    return store.write(db -> {
      ProjectId project = target(db, caller, request.project());
      if (db.select("SELECT COUNT(*) FROM api_keys WHERE project_id = ?", project)
              .one(Row::asInteger)
          >= MAX_PER_PROJECT) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "A project has at most %d keys.".formatted(MAX_PER_PROJECT),
            "Revoke one that is not in use.");
      }
      ApiKey key = find(db, caller, insert(db, project, name, scope, secret, false));
      AuditTable.add(
          db, Deed.of(caller, "key.create", key.id(), describe(key)).in(project), clock.instant());
      return new ApiKey(key.id(), name, key.project(), scope, key.createdAt(), secret);
    });
  }

  public KeyList list(Caller caller) {
    caller.require(Scope.ADMIN);
    return new KeyList(
        store.read(db ->
            db.select(
                    MANAGED + "ORDER BY k.created_at, k.id",
                    caller.may(Scope.OWNER),
                    caller.project())
                .list(Keys::view)));
  }

  public ApiKey revoke(Caller caller, String id) {
    caller.require(Scope.ADMIN);
    return store.write(db -> {
      ApiKey key = find(db, caller, Texts.withoutNul("The key's id", id));
      if (db.execute("DELETE FROM api_keys WHERE id = ? AND NOT from_file", id) == 0) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "That is the key in owner.key, which is always valid.",
            "To replace it, delete owner.key from the data directory and restart cubby up.");
      }
      AuditTable.add(
          db,
          Deed.of(caller, "key.revoke", key.id(), describe(key))
              .in(ProjectTable.find(db, key.project()).orElseThrow()),
          clock.instant());
      return key;
    });
  }

  private ProjectId target(Sql db, Caller caller, @Nullable String typed) {
    if (typed == null) {
      return caller.project();
    }
    ProjectId project = ProjectTable.obtain(db, typed, clock.instant());
    if (!project.equals(caller.project())) {
      caller.require(Scope.OWNER);
    }
    return project;
  }

  private String insert(
      Sql db, ProjectId project, String name, Scope scope, String secret, boolean fromFile) {
    String id = Ids.random("key");
    db.execute(
        "INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        id,
        project,
        name,
        scope,
        Secrets.hash(secret),
        fromFile,
        clock.instant());
    return id;
  }

  private static ApiKey find(Sql db, Caller caller, String id) {
    return db.select(MANAGED + "AND k.id = ?", caller.may(Scope.OWNER), caller.project(), id)
        .first(Keys::view)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no key with the id %s.".formatted(Texts.abbreviate(id, 60)),
                "List the keys to see their ids."));
  }

  private static String describe(ApiKey key) {
    return "%s, with the scope %s".formatted(key.name(), Json.name(key.scope()));
  }

  private static Caller caller(Row row) {
    return new Caller(
        new ProjectId(row.text("project_id")),
        row.text("name"),
        Scope.valueOf(row.text("scope")),
        row.text("id"),
        null);
  }

  private static ApiKey view(Row row) {
    return new ApiKey(
        row.text("id"),
        row.text("name"),
        row.text("project"),
        Scope.valueOf(row.text("scope")),
        row.instant("created_at"),
        null);
  }

  private static CubbyException unauthenticated(String message) {
    return new CubbyException(
        ErrorCode.UNAUTHENTICATED,
        message,
        "Sign in with OAuth, or set the header \"Authorization: Bearer KEY\" in the client's"
            + " configuration. The owner's key is in owner.key, in Cubby's data directory.");
  }
}
