package dev.cubby.core.guest;

import static dev.cubby.core.guest.TestSandbox.eventually;
import static dev.cubby.sdk.ErrorCode.UNAVAILABLE;
import static dev.cubby.sdk.OutputStreamName.STDOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.ProcessEvent.Output;
import dev.cubby.core.id.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutputTest extends SandboxTestBase {
  private static final int MIB = 1 << 20;

  private final ProcessId id = ProcessId.random();

  @Test
  void bytesArriveAsTheyWereWrittenWhereverACharacterIsSplit() {
    Run run =
        sandbox.run(
            Script.of(
                "both() { printf $1; printf $1 >&2; }; both '\\346\\227'; sleep 0.1; both"
                    + " '\\245'"));
    assertThat(List.of(run.stdout(), run.stderr())).containsOnly("日");
  }

  @Test
  void allOutputComesBeforeTheExit() {
    Run run = sandbox.spawn(Script.of("seq 500000 & seq 500000 >&2; wait"));
    run.exit();
    String expected = IntStream.rangeClosed(1, 500_000).mapToObj(n -> n + "\n").collect(joining());
    assertThat(List.of(run.stdout(), run.stderr())).allMatch(expected::equals);
    run.finish();
  }

  @Test
  void aFloodArrivesWholeAndCostsTheGuestLittleMemory() throws IOException {
    long received = 0;
    try (ProcessStream stream = spawn("head -c 300000000 /dev/zero")) {
      while (stream.next() instanceof Output output) {
        assertThat(output.offset()).isEqualTo(received);
        received = output.end();
        if (!stream.hasBuffered()) {
          // A reader may hold back the start of a character.
          stream.acknowledge(new OutputCursor(received - 3, 0));
        }
      }
    }
    assertThat(received).isEqualTo(300_000_000);
    assertThat(guestKibibytes("VmHWM")).isLessThan(4096);
  }

  @Test
  void anIdleGuestGivesItsBuffersBack() {
    sandbox.run(Script.of("head -c 9000000 /dev/zero"));
    eventually(() -> guestKibibytes("RssAnon") < 128);
  }

  @Test
  void aStalledReaderHoldsUpItsOwnCommandOnly() {
    Run stalled = sandbox.spawn(Script.of("head -c 20000000 /dev/zero; touch finished"));
    assertThat(sandbox.output("sleep 0.3; ls; echo hi")).isEqualTo("hi\n");
    assertThat(stalled.finish().stdout().length()).isEqualTo(20_000_000);
  }

  @Test
  void withNoReaderHeadAndTailAreKeptAndTheGapIsCounted() throws IOException {
    byte[] data = randomFile(12 * MIB);
    spawn("cat data; touch finished").close();
    // The list is also empty just before a command's program runs.
    eventually(() -> Files.exists(sandbox.workspace().resolve("finished")));
    eventually(() -> guest.processes().isEmpty());

    List<Output> outputs = readAcknowledging(OutputCursor.START, data);
    int gap =
        IntStream.range(1, outputs.size())
            .filter(i -> outputs.get(i).offset() > outputs.get(i - 1).end())
            .findFirst()
            .orElseThrow();
    assertThat(outputs.getFirst().offset()).isZero();
    assertThat(outputs.get(gap - 1).end()).isGreaterThanOrEqualTo(MIB);
    assertThat(outputs.subList(gap, outputs.size()).stream().mapToLong(o -> o.bytes().length).sum())
        .isEqualTo(data.length - outputs.get(gap).offset())
        .isBetween(1L * MIB, 2L * MIB);
  }

  @Test
  void whatWasSentButNotAcknowledgedSurvivesTheReader() throws IOException {
    byte[] data = randomFile(12 * MIB);
    long stored = 0;
    long seen = 0;
    try (ProcessStream stream = spawn("cat data")) {
      while (seen < stored + MIB) {
        seen = ((Output) stream.next()).end();
        if (seen < 2 * MIB) {
          stored = seen - 1;
          stream.acknowledge(new OutputCursor(stored, 0));
        }
      }
    }
    eventually(() -> guest.processes().isEmpty());

    long contiguous = stored;
    for (Output output : readAcknowledging(new OutputCursor(stored, 0), data)) {
      contiguous = output.offset() == contiguous ? output.end() : contiguous;
    }
    assertThat(contiguous).isGreaterThanOrEqualTo(seen);
  }

  @Test
  void everyAttachmentHearsTheExitAndEndsTheOneBefore() {
    Run first = sandbox.spawn(Script.of("echo one; sleep 600 & exit 4"));
    ProcessEvent.Exited exit = first.exit();
    Run second = new Run(first.id(), guest.attach(first.id(), first.cursor()));
    assertThat(second.exit()).isEqualTo(exit);
    assertThat(second.stdout()).isEmpty();
    assertRefused(UNAVAILABLE, "connection ended", first::finish);
    second.detach();
  }

  @Test
  void aBackgroundChildDelaysTheExitOnlyBrieflyAndWritesOn() {
    Run run = sandbox.spawn(Script.of("mkfifo go; (read -r word < go; echo $word) & echo started"));
    assertThat(run.exit().code()).isZero();
    assertThat(run.stdout()).isEqualTo("started\n");
    assertThat(guest.processes().get(run.id())).hasSize(1);

    sandbox.output("echo later > go");
    assertThat(run.finish().stdout()).isEqualTo("started\nlater\n");
  }

  @Test
  void hasBufferedSeesWhatHasArrivedAndNeverWaits() {
    try (ProcessStream stream = spawn("printf a; sleep 600")) {
      eventually(stream::hasBuffered);
      assertThat(new String(((Output) stream.next()).bytes(), UTF_8)).isEqualTo("a");
      assertThat(stream.hasBuffered()).isFalse();
    }
  }

  private ProcessStream spawn(String script) {
    return guest.spawn(id, Script.of(script).command());
  }

  private byte[] randomFile(int size) throws IOException {
    byte[] data = new byte[size];
    new Random(1).nextBytes(data);
    Files.write(sandbox.workspace().resolve("data"), data);
    return data;
  }

  /** Reads up to the exit, checking each piece against its place in {@code data}. */
  private List<Output> readAcknowledging(OutputCursor from, byte[] data) {
    List<Output> outputs = new ArrayList<>();
    try (ProcessStream stream = guest.attach(id, from)) {
      while (stream.next() instanceof Output output) {
        byte[] expected = Arrays.copyOfRange(data, (int) output.offset(), (int) output.end());
        assertThat(Arrays.mismatch(output.bytes(), expected)).isEqualTo(-1);
        outputs.add(output);
        stream.acknowledge(from.with(STDOUT, output.end() - 1));
      }
    }
    assertThat(outputs.getLast().end()).isEqualTo(data.length);
    return outputs;
  }

  private long guestKibibytes(String field) throws IOException {
    return Files.readAllLines(sandbox.proc().resolve("status")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
