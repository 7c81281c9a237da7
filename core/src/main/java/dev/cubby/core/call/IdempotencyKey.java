package dev.cubby.core.call;

import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ObjectNode;

/**
 * A caller's name for one request, by which a repeat gets the first one's outcome.
 *
 * @param realm the id of that within which names must differ
 */
public record IdempotencyKey(String realm, String name, String fingerprint) {
  private static final Duration KEPT = Duration.ofDays(7);

  /** Null if none was typed. How long a call waits is no part of what it asks for. */
  public static @Nullable IdempotencyKey of(Record realm, @Nullable String typed, Record request) {
    String name = Texts.label("key", typed, 200);
    if (name == null) {
      return null;
    }
    ObjectNode input = Json.MAPPER.valueToTree(request);
    String text =
        Json.MAPPER
            .writer()
            .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .writeValueAsString(input.without(List.of("key", "waitSec")));
    return new IdempotencyKey(realm.toString(), name, Secrets.hash(text));
  }

  /**
   * The id of what an earlier request with this key made.
   *
   * @throws CubbyException {@code CONFLICT} if that asked for something else
   */
  public Optional<String> earlier(Sql db, Instant now) {
    return db.select(
            "SELECT * FROM idempotency_keys WHERE realm = ? AND name = ? AND expires_at > ?",
            realm,
            name,
            now)
        .first(row -> {
          if (!row.text("fingerprint").equals(fingerprint)) {
            throw new CubbyException(
                ErrorCode.CONFLICT,
                "The key \"%s\" was already used with other input, for %s."
                    .formatted(name, row.text("outcome")),
                "To retry, send exactly the first input. For new work, use a new key.");
          }
          return row.text("outcome");
        });
  }

  /** Call it under the same lock as {@link #earlier}. */
  public void remember(Sql db, Record outcome, Instant now) {
    db.execute("DELETE FROM idempotency_keys WHERE realm = ? AND name = ?", realm, name);
    db.execute(
        "INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?)",
        realm,
        name,
        fingerprint,
        outcome,
        now.plus(KEPT));
  }

  public static void forgetExpired(Sql db, Instant now) {
    db.execute("DELETE FROM idempotency_keys WHERE expires_at <= ?", now);
  }
}
