package dev.cubby.core.process;

import static dev.cubby.sdk.OutputStreamName.STDERR;
import static dev.cubby.sdk.OutputStreamName.STDOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessStatus;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class OutputLogTest {
  @Parameter TestDatabase database;
  @TempDir Path directory;

  private final SandboxId sandbox = SandboxId.random();
  private final OutputLog log =
      new OutputLog(new Settings(Map.of("exec.max-output", "256 KiB", "exec.keep-bytes", "1 MiB")));
  private final Random random = new Random(20_301);
  private Store store;

  @BeforeEach
  void open() {
    store = database.open(directory);
    store.change(db -> {
      ProjectId project = ProjectId.random();
      db.execute("INSERT INTO projects (id, name, created_at) VALUES (?, 'p', 0)", project);
      db.execute(
          """
          INSERT INTO sandboxes (id, project_id, status, status_since, holder, resources, memory_mib,
            wish, env, disk_id, disk_made, checkpoints, created_at, last_used_at, busy_at)
          VALUES (?, ?, 'READY', 0, 'me', '', 0, '', '', '', TRUE, FALSE, 0, 0, 0)
          """,
          sandbox,
          project);
    });
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void pagesOfAnySizeJoinToTheCleanTextHoweverTheOutputWasSplit() {
    List<String> pieces =
        List.of(
            "日",
            "é",
            "😀",
            "plain",
            "\n",
            "\r\n",
            "\033[1;31m",
            "\033]0;title\007",
            "\033]8;;x\033\\",
            "\033(B");
    for (int round = 0; round < 10; round++) {
      List<String> chosen = random.ints(2000, 0, pieces.size()).mapToObj(pieces::get).toList();
      ProcessRow process = write(begin(), STDOUT, String.join("", chosen).getBytes(UTF_8), 300);
      String expected =
          chosen.stream()
              .filter(piece -> !piece.startsWith("\033"))
              .collect(Collectors.joining())
              .replace("\r", "");
      assertThat(pages(process, 16 + random.nextInt(500)).text()).isEqualTo(expected);
    }
  }

  @Test
  void anUnfinishedCharacterWaitsForItsRest() {
    byte[] bytes = "a日".getBytes(UTF_8);
    ProcessRow process = write(begin(), STDERR, Arrays.copyOf(bytes, 3), 3);
    assertThat(summary(process, STDERR)).isEqualTo(new Excerpt("a", 0, 1));
    assertThat(summary(write(process, STDERR, new byte[] {bytes[3]}, 1), STDERR))
        .isEqualTo(new Excerpt("a日", 0, 4));
  }

  @Test
  void aLongStreamKeepsItsHeadAndTailAndCountsEveryOtherByte() {
    byte[] bytes = ("start" + "日".repeat(400_000) + "end").getBytes(UTF_8);
    ProcessRow process =
        write(write(begin(), STDERR, "lone warning".getBytes(UTF_8), 100), STDOUT, bytes, 20_000);

    Excerpt paged = pages(process, Excerpt.BYTES);
    assertThat(paged.text()).matches("start日+end").hasSizeLessThan(110_000);
    assertThat(paged.text().getBytes(UTF_8).length + paged.omittedBytes()).isEqualTo(bytes.length);

    Excerpt summary = summary(process, STDOUT);
    String marker = "\n[… %d bytes omitted …]\n".formatted(summary.omittedBytes());
    assertThat(summary.text()).matches("start日+" + Pattern.quote(marker) + "日+end");
    assertThat(summary.text().replace(marker, "").getBytes(UTF_8).length + summary.omittedBytes())
        .isEqualTo(bytes.length);
    assertThat(summary(process, STDERR).text()).isEqualTo("lone warning");
  }

  @Test
  void aTailBeginsAtAWholeCharacter() {
    ProcessRow process = write(begin(), STDOUT, "日日日".getBytes(UTF_8), 9);
    assertThat(store.<Excerpt>read(db -> Excerpt.tail(db, process, STDOUT, 4, 0)))
        .isEqualTo(new Excerpt("日日", 3, 9));
    assertThat(store.<Excerpt>read(db -> Excerpt.tail(db, process, STDOUT, 0, 0)))
        .isEqualTo(new Excerpt("", 9, 9));
  }

  @Test
  void aSandboxOverItsLimitLosesItsOldestLogsAndSaysSo() {
    List<ProcessRow> processes =
        Stream.generate(() -> write(begin(), STDOUT, "x".repeat(200_000).getBytes(UTF_8), 50_000))
            .limit(8)
            .toList();
    assertThat(pages(processes.getFirst(), Excerpt.BYTES))
        .isEqualTo(new Excerpt("", 200_000, 200_000));
    assertThat(pages(processes.getLast(), Excerpt.BYTES).text()).hasSize(200_000);
    assertThat(
            store.<Long>read(
                db -> db.select("SELECT SUM(LENGTH(bytes)) FROM output").one(Row::asNumber)))
        .isLessThan(1 << 20);
  }

  @Test
  void anExitThatIsReportedAgainChangesNothing() {
    ProcessRow process = begin();
    store.change(
        db -> ProcessTable.finish(db, process, ProcessStatus.EXITED, 3, false, Instant.EPOCH));
    store.change(
        db -> ProcessTable.finish(db, process, ProcessStatus.UNKNOWN, null, false, Instant.EPOCH));
    assertThat(store.<List<ProcessRow>>read(db -> ProcessTable.recent(db, sandbox, 5)))
        .extracting(ProcessRow::exitCode)
        .containsExactly(3);
    assertThat(store.<List<ProcessRow>>read(db -> ProcessTable.undrained(db, "me"))).hasSize(1);
  }

  private ProcessRow begin() {
    NewStep step = NewStep.begun(NewStep.Kind.EXEC, "test", "cmd");
    return store.write(db ->
        ProcessTable.insert(
            db,
            ProcessId.random(),
            sandbox,
            StepTable.add(db, sandbox, step, Instant.EPOCH),
            "cmd",
            false,
            "me",
            Instant.EPOCH));
  }

  /** Stores the bytes in chunks of random sizes up to {@code largest}. */
  private ProcessRow write(ProcessRow process, OutputStreamName stream, byte[] bytes, int largest) {
    return store.write(db -> {
      OutputCursor end = process.end();
      for (int at = 0; at < bytes.length; ) {
        int next = Math.min(bytes.length, at + 1 + random.nextInt(largest));
        end =
            log.append(
                db,
                process,
                end,
                List.of(
                    new ProcessEvent.Output(
                        stream, end.of(stream), Arrays.copyOfRange(bytes, at, next))));
        at = next;
      }
      return ProcessTable.reread(db, process);
    });
  }

  private Excerpt summary(ProcessRow process, OutputStreamName stream) {
    return store.read(db -> Excerpt.summary(db, process, stream, Excerpt.BYTES));
  }

  private Excerpt pages(ProcessRow process, int size) {
    Excerpt all = new Excerpt("", 0, 0);
    while (all.end() < process.end().stdout()) {
      long from = all.end();
      Excerpt page = store.read(db -> Excerpt.page(db, process, STDOUT, from, size));
      assertThat(page.end()).isGreaterThan(from);
      all =
          new Excerpt(
              all.text() + page.text(), all.omittedBytes() + page.omittedBytes(), page.end());
    }
    return all;
  }
}
