package dev.cubby.core.oauth;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.project.AccessTokens;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Grant;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.time.Instant;
import java.util.List;

/** The SQL of grants. */
final class GrantTable {
  private static final int MAX_PER_MEMBERSHIP = 100;
  private static final String ROWS =
      """
      SELECT g.*, project_id, m.name AS member FROM grants g
      JOIN memberships s ON s.id = membership_id JOIN members m ON m.id = member_id
      WHERE expires_at > ? AND
      """;

  private GrantTable() {}

  /** What was approved, and what the client must show to redeem its code. */
  record Terms(Scope scope, String audience, String redirectUri, String challenge) {}

  record Stored(Grant view, ProjectId project, String membership, String clientId, Terms terms) {
    String id() {
      return view.id();
    }
  }

  /** A member's least recently used grant makes way once they have too many. */
  static String add(
      Sql db,
      String membership,
      Client client,
      Terms terms,
      String code,
      Instant now,
      Instant expiresAt) {
    db.execute(
        """
        DELETE FROM grants WHERE membership_id = ? AND id NOT IN (
          SELECT id FROM grants WHERE membership_id = ? ORDER BY refreshed_at DESC LIMIT ?)
        """,
        membership,
        membership,
        MAX_PER_MEMBERSHIP - 1);
    String id = Ids.random(Caller.GRANT_PREFIX);
    db.execute(
        "INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, ?)",
        id,
        membership,
        client.id(),
        client.name(),
        terms.scope(),
        terms.audience(),
        terms.redirectUri(),
        terms.challenge(),
        Secrets.hash(code),
        now,
        now,
        expiresAt);
    return id;
  }

  /** Those that have not expired. */
  static List<Stored> where(Sql db, Instant now, String condition, Object value) {
    return db.select(ROWS + condition + " ORDER BY g.created_at DESC", now, value)
        .list(GrantTable::stored);
  }

  /** False if it is gone. Until the transaction ends, others that renew it wait. */
  static boolean renew(Sql db, Stored grant, Instant now, Instant expiresAt) {
    return db.execute(
            "UPDATE grants SET refreshed_at = ?, expires_at = ? WHERE id = ?",
            now,
            expiresAt,
            grant.id())
        > 0;
  }

  static void revoke(Sql db, Stored grant, Deed deed, Instant now) {
    if (db.execute("DELETE FROM grants WHERE id = ?", grant.id()) > 0) {
      AuditTable.add(db, deed, now);
    }
  }

  static String shown(String audience) {
    return audience.equals(AccessTokens.WHOLE_SERVER) ? "/" : audience;
  }

  private static Stored stored(Row row) {
    Terms terms =
        new Terms(
            Scope.valueOf(row.text("scope")),
            row.text("audience"),
            row.text("redirect_uri"),
            row.text("challenge"));
    return new Stored(
        new Grant(
            row.text("id"),
            row.text("client_name"),
            Client.place(URI.create(terms.redirectUri())),
            row.text("member"),
            terms.scope(),
            shown(terms.audience()),
            row.instant("created_at"),
            row.instant("refreshed_at")),
        new ProjectId(row.text("project_id")),
        row.text("membership_id"),
        row.text("client_id"),
        terms);
  }
}
