package dev.cubby.core.member;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Limits guesses at passwords, by name and by address, across servers and restarts. */
final class Attempts {
  private static final Duration WINDOW = Duration.ofMinutes(10);
  private static final int NAMES_PER_ADDRESS = 5;

  private final Context context;

  Attempts(Context context) {
    this.context = context;
  }

  /** Counts a guess before it is tried, so that many at once get no further than many in a row. */
  boolean guess(String foldedName, String address, BooleanSupplier isRight) {
    int limit = context.settings().get(Settings.PASSWORD_ATTEMPTS);
    String byName = subject(foldedName);
    String byAddress = Secrets.hash("address " + address);
    context
        .store()
        .change(db -> {
          db.execute("DELETE FROM password_attempts WHERE ends_at <= ?", context.now());
          count(db, byAddress, limit * NAMES_PER_ADDRESS, "from this address");
          count(db, byName, limit, "for this name");
        });
    boolean right = isRight.getAsBoolean();
    if (right) {
      context
          .store()
          .change(db -> {
            forgive(db, foldedName);
            db.execute(
                "UPDATE password_attempts SET attempts = attempts - 1 WHERE subject = ?",
                byAddress);
          });
    }
    return right;
  }

  static void forgive(Sql db, String foldedName) {
    db.execute("DELETE FROM password_attempts WHERE subject = ?", subject(foldedName));
  }

  private static String subject(String foldedName) {
    return Secrets.hash("name " + foldedName);
  }

  private void count(Sql db, String subject, int limit, String whose) {
    Instant now = context.now();
    Map.Entry<Long, Instant> counted =
        db.select(
                "INSERT INTO password_attempts VALUES (?, 1, ?) ON CONFLICT (subject) DO UPDATE SET"
                    + " attempts = password_attempts.attempts + 1 RETURNING *",
                subject,
                now.plus(WINDOW))
            .one(row -> Map.entry(row.number("attempts"), row.instant("ends_at")));
    if (counted.getKey() > limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "There have been too many wrong passwords %s.".formatted(whose),
          "Try again in %s, or ask the owner for a link that sets a new one."
              .formatted(
                  Texts.count(
                      Math.ceilDiv(Duration.between(now, counted.getValue()).toSeconds(), 60),
                      "minute")));
    }
  }
}
