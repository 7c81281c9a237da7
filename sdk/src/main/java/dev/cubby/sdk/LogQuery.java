package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Selects log entries. Every field may be left out. */
public record LogQuery(
    @Doc("A sandbox's id or name. Default: the whole project.") @Nullable String sandboxId,
    @Doc(
            "Only entries from this time on: an age such as 30s, 10m, 2h or 1d, or a time such as"
                + " 2030-01-31T12:00:00Z.")
        @Nullable String since,
    @Doc(
            "Words that must all occur, in any letter case, in an entry's message, stack, url,"
                + " service, source or level.")
        @Nullable String query,
    @Doc("The cursor that the same call returned before.") @Nullable String cursor,
    @Doc("Seconds to wait for an entry, if there is none yet (default 0).")
        @Nullable Double waitSec) {

  /** All entries of one sandbox. */
  public static LogQuery of(String sandboxId) {
    return new LogQuery(sandboxId, null, null, null, null);
  }

  public LogQuery withQuery(String words) {
    return new LogQuery(sandboxId, since, words, cursor, waitSec);
  }

  public LogQuery withCursor(@Nullable String place) {
    return new LogQuery(sandboxId, since, query, place, waitSec);
  }

  public LogQuery withWait(Duration wait) {
    return new LogQuery(sandboxId, since, query, cursor, Durations.seconds(wait));
  }
}
