package dev.cubby.core.oauth;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A grant's refresh tokens. All share a first half, which only their holder knows, so a spent one
 * is recognised however old it is. The second half follows from that and a stored salt, so the
 * latest can be given out again without being stored.
 */
final class RefreshTokens {
  private static final String PREFIX = "cubby_rt_";
  private static final int HALF = 26;
  private static final int MAX_SPENT = 50;

  private RefreshTokens() {}

  static String family(String token) {
    return token.substring(0, Math.min(token.length(), PREFIX.length() + HALF));
  }

  /** Empty if the grant has had its first. */
  static Optional<String> first(Sql db, String grant) {
    String family = PREFIX + Ids.randomText(HALF);
    int begun =
        db.execute(
            "UPDATE grants SET family_hash = ? WHERE id = ? AND family_hash IS NULL",
            Secrets.hash(family),
            grant);
    return begun == 0 ? Optional.empty() : Optional.of(rotate(db, grant, family));
  }

  /**
   * Spends the latest token for a new one. Clients refresh once for each of several parallel calls,
   * and again if an answer is lost, so one spent within {@code grace} gets the latest. Empty for
   * any other.
   */
  static Optional<String> next(Sql db, String grant, String token, Instant now, Duration grace) {
    String latest =
        token(
            family(token),
            db.select("SELECT refresh_salt FROM grants WHERE id = ?", grant).one(Row::asText));
    String hash = Secrets.hash(token);
    if (!hash.equals(Secrets.hash(latest))) {
      return db.select(
              "SELECT 1 FROM spent_tokens WHERE secret_hash = ? AND spent_at > ?",
              hash,
              now.minus(grace))
          .first(_ -> latest);
    }
    db.execute(
        """
        DELETE FROM spent_tokens WHERE grant_id = ? AND secret_hash NOT IN (
          SELECT secret_hash FROM spent_tokens WHERE grant_id = ? ORDER BY spent_at DESC LIMIT ?)
        """,
        grant,
        grant,
        MAX_SPENT - 1);
    db.execute("INSERT INTO spent_tokens VALUES (?, ?, ?)", hash, grant, now);
    return Optional.of(rotate(db, grant, family(token)));
  }

  private static String rotate(Sql db, String grant, String family) {
    String salt = Ids.randomText(HALF);
    db.execute("UPDATE grants SET refresh_salt = ? WHERE id = ?", salt, grant);
    return token(family, salt);
  }

  private static String token(String family, String salt) {
    return family + Secrets.hash(family + salt).substring(0, 32);
  }
}
