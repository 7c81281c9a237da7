package dev.cubby.core.log;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Cursors;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogPage;
import dev.cubby.sdk.LogQuery;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What callers can ask of the logs. It works after a sandbox has ended, and wakes none. */
public final class LogReader {
  private static final int PAGE_ENTRIES = 100;

  /** Some clients cut a result not far beyond this. */
  private static final int PAGE_CHARACTERS = 24_000;

  private static final int FIELDS_CHARACTERS = 200;
  private static final int READ_AT_ONCE = 200;

  /** A call that has read this many returns a cursor, even if it found nothing. */
  private static final int MAX_READ = 100_000;

  /** Grouping is done anew for each read. */
  private static final int MAX_KINDS_READ = 2000;

  private static final Pattern CURSOR = Pattern.compile("\\d{1,18}");
  private static final Pattern AGE =
      Pattern.compile(
          "-?(\\d{1,6}(?:\\.\\d{1,3})?) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)(?:"
              + " ago)?");

  private final Context context;
  private final Journal journal;

  private interface Source {
    List<LogTable.Numbered> read(Sql db, LogTable.Filter filter, long from, int limit);
  }

  /**
   * What one look found.
   *
   * @param reached the number of the last entry that it dealt with
   */
  private record Found(List<LogEntry> entries, long reached, boolean more) {}

  private record Question(
      LogTable.Filter filter, List<String> words, @Nullable Long cursor, Duration patience) {}

  public LogReader(Context context, Journal journal) {
    this.context = context;
    this.journal = journal;
  }

  /** Newest first. */
  public LogPage search(Caller caller, LogQuery query) {
    return backwards(question(caller, query), LogTable::before, MAX_READ);
  }

  /** One entry for each kind of error, the latest first. */
  public LogPage errors(Caller caller, LogQuery query) {
    return backwards(question(caller, query), LogTable::errorsBefore, MAX_KINDS_READ);
  }

  /** The latest entries, or those after the cursor; oldest first. */
  public LogPage tail(Caller caller, LogQuery query) {
    Question question = question(caller, query);
    Long from = question.cursor();
    if (from == null) {
      journal.awaitResolved(question.filter());
      from = context.store().read(db -> LogTable.latest(db, caller.project()));
      List<LogEntry> latest = scan(question, LogTable::before, from + 1, MAX_READ).entries();
      if (!latest.isEmpty()) {
        return new LogPage(Long.toString(from), latest.reversed());
      }
    }
    long after = from;
    Found found = await(question, () -> scan(question, LogTable::after, after, MAX_READ));
    return new LogPage(Long.toString(found.reached()), found.entries());
  }

  private LogPage backwards(Question question, Source source, int maxRead) {
    long before = requireNonNullElse(question.cursor(), Long.MAX_VALUE);
    Found found = await(question, () -> scan(question, source, before, maxRead));
    return new LogPage(found.more() ? Long.toString(found.reached()) : null, found.entries());
  }

  private Found await(Question question, Supplier<Found> look) {
    return context
        .hints()
        .await(
            question.filter().project(),
            question.patience(),
            () -> {
              journal.awaitResolved(question.filter());
              Found found = look.get();
              return !found.entries().isEmpty() && journal.awaitResolved(question.filter())
                  ? look.get()
                  : found;
            },
            found -> found.more() || !found.entries().isEmpty());
  }

  private Found scan(Question question, Source source, long from, int maxRead) {
    List<LogEntry> entries = new ArrayList<>();
    long reached = from;
    int characters = 0;
    for (int read = 0; read < maxRead; read += READ_AT_ONCE) {
      long place = reached;
      List<LogTable.Numbered> rows =
          context.store().read(db -> source.read(db, question.filter(), place, READ_AT_ONCE));
      for (LogTable.Numbered row : rows) {
        String text = text(row.entry());
        if (question.words().stream().allMatch(text::contains)) {
          characters += text.length() + FIELDS_CHARACTERS;
          if (entries.size() == PAGE_ENTRIES
              || (!entries.isEmpty() && characters > PAGE_CHARACTERS)) {
            return new Found(entries, reached, true);
          }
          entries.add(row.entry());
        }
        reached = row.number();
      }
      if (rows.size() < READ_AT_ONCE) {
        return new Found(entries, reached, false);
      }
    }
    return new Found(entries, reached, true);
  }

  private Question question(Caller caller, LogQuery query) {
    SandboxId sandbox = journal.sandboxOf(caller, query.sandboxId());
    String words = Texts.label("query", query.query(), 500);
    Question question =
        new Question(
            new LogTable.Filter(caller.project(), sandbox, since(query.since())),
            words == null ? List.of() : List.of(words.toLowerCase(Locale.ROOT).split("\\s+", -1)),
            query.cursor() == null
                ? null
                : Long.valueOf(Cursors.parse(CURSOR, query.cursor()).group()),
            Times.wait(context.settings(), requireNonNullElse(query.waitSec(), 0.0)));
    journal.catchUp(question.filter());
    return question;
  }

  private Instant since(@Nullable String typed) {
    if (typed == null) {
      return Instant.EPOCH;
    }
    Matcher age = AGE.matcher(typed.strip().toLowerCase(Locale.ROOT));
    if (age.matches()) {
      long unitSeconds =
          switch (age.group(2).charAt(0)) {
            case 's' -> 1;
            case 'm' -> 60;
            case 'h' -> 3600;
            default -> 86_400;
          };
      return context
          .now()
          .minusMillis((long) (Double.parseDouble(age.group(1)) * unitSeconds * 1000));
    }
    try {
      return Instant.ofEpochMilli(OffsetDateTime.parse(typed.strip()).toInstant().toEpochMilli());
    } catch (DateTimeParseException | ArithmeticException e) {
      throw CubbyException.invalid(
          "since cannot be \"%s\".".formatted(Texts.abbreviate(typed, 60)),
          "Pass an age with its unit, such as 30s, 10m, 2h or 1d, or a time with its zone, such as"
              + " 2030-01-31T12:00:00Z.");
    }
  }

  private static String text(LogEntry entry) {
    return Stream.of(
            entry.message(),
            entry.stack(),
            entry.url(),
            entry.service(),
            entry.source().name(),
            entry.level().name())
        .filter(Objects::nonNull)
        .collect(Collectors.joining("\n"))
        .toLowerCase(Locale.ROOT);
  }
}
