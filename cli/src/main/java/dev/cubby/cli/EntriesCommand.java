package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogPage;
import dev.cubby.sdk.LogQuery;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The commands that read what services, background commands, pages and applications have logged.
 */
abstract class EntriesCommand extends ClientCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SANDBOX",
      description = "A sandbox's id or name. Default: the whole project.")
  @Nullable String sandbox;

  @Option(
      names = "--query",
      paramLabel = "WORDS",
      description = "Only entries with all these words.")
  @Nullable String words;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only from then on: 10m, 2h or '2030-01-31 12:00:00'.")
  @Nullable String since;

  @Mixin Output output = new Output();

  @Command(
      name = "search",
      description = "Search the logs of services and pages, newest first.",
      footer = "  cubby search dev --query 'POST /orders' --since 1h")
  static final class Search extends EntriesCommand {
    @Override
    int run(CubbyClient cubby) throws IOException {
      return printAll(cubby.logs()::search);
    }
  }

  @Command(
      name = "errors",
      description = "List the errors of services and pages, each kind once.",
      footer = "  cubby errors dev --since 10m")
  static final class Errors extends EntriesCommand {
    @Override
    int run(CubbyClient cubby) throws IOException {
      return printAll(cubby.logs()::errors);
    }
  }

  @Command(
      name = "tail",
      description = "Print the latest logs of services and pages.",
      footer = "  cubby tail -f dev")
  static final class Tail extends EntriesCommand {
    private static final Duration POLL = Duration.ofSeconds(30);

    @Option(
        names = {"-f", "--follow"},
        description = "Go on printing what comes.")
    boolean follow;

    @Override
    int run(CubbyClient cubby) throws IOException {
      LogPage page = print(cubby.logs().tail(query()));
      while (follow) {
        page = print(cubby.logs().tail(query().withCursor(page.cursor()).withWait(POLL)));
      }
      return 0;
    }
  }

  LogQuery query() {
    return new LogQuery(sandbox, since == null ? null : zoned(since), words, null, null);
  }

  /** A time as these commands print it is local. */
  private static String zoned(String typed) {
    try {
      return LocalDateTime.parse(typed.strip().replace(' ', 'T'))
          .atZone(ZoneId.systemDefault())
          .toInstant()
          .toString();
    } catch (DateTimeParseException another) {
      return typed;
    }
  }

  int printAll(Function<LogQuery, LogPage> read) throws IOException {
    LogPage page = print(read.apply(query()));
    while (page.cursor() != null) {
      page = print(read.apply(query().withCursor(page.cursor())));
    }
    return 0;
  }

  /** With --json, each line is one entry. */
  LogPage print(LogPage page) throws IOException {
    for (LogEntry entry : page.entries()) {
      output.print(entry, () -> Printable.lines(text(entry)));
    }
    return page;
  }

  private String text(LogEntry entry) {
    String who =
        Stream.of(
                sandbox == null ? entry.sandboxId() : null,
                Json.name(entry.source()),
                entry.service())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return "%1$tF %1$tT %2$-5s [%3$s] %4$s%5$s%6$s"
        .formatted(
            entry.at().atZone(ZoneId.systemDefault()),
            Json.name(entry.level()),
            who,
            entry.count() == null || entry.count() == 1
                ? ""
                : "(%d times) ".formatted(entry.count()),
            entry.message(),
            entry.stack() == null ? "" : "\n" + entry.stack());
  }
}
