package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.log.Origin;
import dev.cubby.core.log.Transcript;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Ingested;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogPage;
import dev.cubby.sdk.LogQuery;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class LogsTest extends CoreFixture {

  @Test
  void errorsOfOneKindAreGroupedAndSinceCountsOnlyTheLaterOnes() {
    ingest(null, "error", "Order 17 is lost", "GET /a failed: status 404", "Order 9f3a is lost");
    pass(Duration.ofMinutes(10));
    ingest(null, "error", "GET /a failed: status 500", "Order 18 is lost");
    ingest(null, "warning", "Order 19 is lost");

    assertThat(core.logReader().errors(owner, LogQuery.of(null)).entries())
        .extracting(entry -> entry.count() + " " + entry.message())
        .containsExactly(
            "3 Order 18 is lost", "1 GET /a failed: status 500", "1 GET /a failed: status 404");
    assertThat(
            core.logReader()
                .errors(owner, new LogQuery(null, "5 Minutes", "ORDER", null, null))
                .entries())
        .extracting(LogEntry::count)
        .containsExactly(1L);
    assertThat(
            refusal(() ->
                    core.logReader().errors(owner, new LogQuery(null, "300", null, null, null)))
                .next())
        .contains("unit");
  }

  @Test
  void pagesOfASearchAndOfATailMissAndRepeatNothing() {
    String cursor = core.logReader().tail(owner, LogQuery.of(null)).cursor();
    List<String> wanted = IntStream.range(0, 250).mapToObj(number -> "É 100% _" + number).toList();
    wanted.forEach(message -> ingest(null, "info", message, "other"));
    LogQuery query = LogQuery.of(null).withQuery("é 100%");

    List<String> tailed = new ArrayList<>();
    for (LogPage page = core.logReader().tail(owner, query.withCursor(cursor));
        !page.entries().isEmpty();
        page = core.logReader().tail(owner, query.withCursor(page.cursor()))) {
      page.entries().forEach(entry -> tailed.add(entry.message()));
    }
    List<String> found = new ArrayList<>();
    cursor = null;
    do {
      LogPage page = core.logReader().search(owner, query.withCursor(cursor));
      page.entries().forEach(entry -> found.add(entry.message()));
      cursor = page.cursor();
    } while (cursor != null);

    assertThat(tailed).isEqualTo(wanted).isEqualTo(found.reversed());
  }

  @Test
  void eachSandboxKeepsItsNewestEntriesAndNoMoreThanItsRate() {
    restart("first", Map.of("logs.keep-bytes", "3 KiB", "logs.rate", "5"));
    String quiet = start(StartRequest.builder()).id();
    String noisy = start(StartRequest.builder()).id();
    ingest(quiet, "info", "kept \0");

    assertThat(
            ingest(
                noisy,
                "info",
                IntStream.range(0, 80).mapToObj(Integer::toString).toArray(String[]::new)))
        .isEqualTo(new Ingested(50, 30));
    assertThat(ingest(noisy, "error", "still heard").accepted()).isOne();
    core.journal().reportLosses();

    assertThat(core.logReader().search(owner, LogQuery.of(noisy)).entries())
        .extracting(LogEntry::message)
        .hasSizeLessThan(14)
        .startsWith(
            "Cubby left out 30 entries that came faster than logs.rate allows.",
            "still heard",
            "49");
    assertThat(core.logReader().search(owner, LogQuery.of(quiet)).entries()).hasSize(1);
  }

  @Test
  void aReaderDoesNotCutAnErrorFromTheRestOfItsStack() {
    Origin origin = new Origin(owner.project(), null, LogEntry.Source.SERVICE, "api", null);
    try (Transcript output = core.journal().transcribe(origin)) {
      output.accept(
          OutputStreamName.STDERR,
          "Traceback (most recent call last):\n  File \"app.py\", line 3\n".getBytes(UTF_8));
      assertThat(core.logReader().errors(owner, LogQuery.of(null)).entries()).isEmpty();
      output.accept(OutputStreamName.STDERR, "KeyError: 1\n".getBytes(UTF_8));
      assertThat(core.logReader().errors(owner, LogQuery.of(null)).entries())
          .extracting(LogEntry::location)
          .containsExactly("app.py:3");
    }
  }

  private Ingested ingest(String sandbox, String level, String... messages) {
    return core.journal()
        .ingest(
            owner,
            false,
            new LogBatch(
                sandbox,
                null,
                Stream.of(messages)
                    .map(message -> new LogBatch.Item(level, message, null, null))
                    .toList()));
  }
}
