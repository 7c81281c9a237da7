package dev.cubby.core.project;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The SQL of OAuth's access tokens. One never does more than the member who approved it now may.
 */
public final class AccessTokens {
  static final String PREFIX = "cubby_at_";

  /** The audience of a token that is good for every path. */
  public static final String WHOLE_SERVER = "";

  private static final int MAX_PER_GRANT = 50;
  private static final String HOLDERS =
      """
      g.id, client_name, project_id, m.name, s.scope AS member_scope FROM grants g
      JOIN memberships s ON s.id = membership_id JOIN members m ON m.id = member_id
      """;

  private AccessTokens() {}

  public static String issue(
      Sql db, String grant, Scope scope, String audience, Instant expiresAt) {
    String secret = PREFIX + Ids.randomText(40);
    db.execute(
        """
        DELETE FROM access_tokens WHERE grant_id = ? AND secret_hash NOT IN (
          SELECT secret_hash FROM access_tokens WHERE grant_id = ? ORDER BY expires_at DESC LIMIT ?)
        """,
        grant,
        grant,
        MAX_PER_GRANT - 1);
    db.execute(
        "INSERT INTO access_tokens VALUES (?, ?, ?, ?, ?)",
        Secrets.hash(secret),
        grant,
        scope,
        audience,
        expiresAt);
    return secret;
  }

  static Caller identify(Sql db, String secret, String resource, Instant now) {
    return db.select(
            "SELECT t.scope, t.audience, "
                + HOLDERS
                + "JOIN access_tokens t ON grant_id = g.id WHERE secret_hash = ? AND t.expires_at >"
                + " ?",
            Secrets.hash(secret),
            now)
        .first(row -> {
          String audience = row.text("audience");
          if (!audience.equals(WHOLE_SERVER) && !audience.equals(resource)) {
            throw new CubbyException(
                ErrorCode.UNAUTHENTICATED,
                "This token is for %s, not for %s.".formatted(audience, resource),
                "Connect again, at the URL that you want to use.");
          }
          return caller(row);
        })
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAUTHENTICATED,
                "The token has expired or has been revoked.",
                "Refresh it, or sign in again: in the app, or with cubby login."));
  }

  static Optional<Caller> holder(Sql db, String grant, Instant now) {
    return db.select(
            "SELECT g.scope, " + HOLDERS + "WHERE g.id = ? AND g.expires_at > ?", grant, now)
        .first(AccessTokens::caller);
  }

  private static Caller caller(Row row) {
    return new Caller(
        new ProjectId(row.text("project_id")),
        "%s (%s)".formatted(row.text("client_name"), row.text("name")),
        Collections.min(
            List.of(Scope.valueOf(row.text("scope")), Scope.valueOf(row.text("member_scope")))),
        row.text("id"),
        null);
  }
}
