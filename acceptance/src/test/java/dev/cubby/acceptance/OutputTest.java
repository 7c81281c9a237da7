package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Attachment;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OutputTest extends SandboxFixture {
  @Test
  void aCharacterSplitAcrossWritesOrPagesStaysWhole() {
    ExecResult split =
        sandbox()
            .exec(
                "printf '\\346\\227' | tee /dev/stderr; sleep 0.3; printf '\\245' | tee"
                    + " /dev/stderr");
    assertThat(List.of(split.stdout(), split.stderr())).containsOnly("日");

    ExecResult many = sandbox().exec("python3 -c 'print(\"日\" * 50000, end=\"\")'");
    assertThat(many.truncated()).isTrue();
    assertThat(many.stdout()).matches("日+\n\\[… \\d+ bytes omitted …]\n日+");
    assertThat(pagedStdout(many.execId())).isEqualTo("日".repeat(50_000));
  }

  @Test
  @Tag("root")
  void aFloodLeavesHeadTailAndACountWhileOthersAreServed() throws IOException {
    String other = start(StartRequest.builder());
    long server = cubby.pid(TestInstallation.Part.SERVER);
    long before = Files.size(cubby.installation().serverData().resolve("cubby.db"));
    String flood =
        "printf THE-START; head -c 150000000 /dev/zero | tr '\\0' x; read -r; head -c 150000000"
            + " /dev/zero | tr '\\0' x; printf THE-END";
    ProcessClient process = sandbox().process(exec(shell(flood).background(true)).execId());

    assertThat(sandbox(other).exec("echo hi").stdout()).isEqualTo("hi\n");
    process.input(new ProcessInputRequest("\n", true));
    ExecResult result = succeeded(process.await(PATIENCE));

    assertThat(result.stdout())
        .startsWith("THE-STARTxxx")
        .endsWith("xxxTHE-END")
        .contains(result.stdoutOmittedBytes() + " bytes omitted");
    assertThat(result.stdoutOmittedBytes()).isEqualTo(300_000_016 - (16 << 10));
    assertThat(Files.size(cubby.installation().serverData().resolve("cubby.db")) - before)
        .isLessThan(32 << 20);
    assertThat(cubby.pid(TestInstallation.Part.SERVER)).isEqualTo(server);
  }

  @Test
  void anAttachedCallerGetsEveryByteOfMoreThanTheLogKeeps() throws IOException {
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    try (Attachment attached = sandbox().attach(shell("seq 4000000").build())) {
      succeeded(attached.transferTo(stdout, OutputStream.nullOutputStream()));
    }
    assertThat(Arrays.mismatch(stdout.toByteArray(), numbers(1, 4_000_000).getBytes(UTF_8)))
        .isEqualTo(-1);
  }

  @Test
  void redrawsAndColoursReachOnlyTheRawLog() {
    ExecResult result =
        sandbox()
            .exec(
                "for i in $(seq 500); do printf '\\r[%60s] %d/500' '' $i; done; printf"
                    + " '\\r100%%\\n\\033[3'; sleep 0.2; printf '1mFAIL\\033[0m\\r\\nnext\\r\\n'");
    assertThat(result.stdout()).isEqualTo("100%\nFAIL\nnext\n");
    assertThat(result.truncated()).isFalse();

    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    sandbox().process(result.execId()).stream(null, false, event -> raw.writeBytes(event.data()));
    assertThat(raw.toString(UTF_8)).contains("499/500\r", "\033[31mFAIL\033[0m\r\n");
  }

  @Test
  void theLastOutputNeverTrailsTheExit() {
    for (int round = 0; round < 200; round++) {
      ExecResult result = sandbox().exec("echo why >&2; exit 3");
      assertThat(result.stderr() + result.exitCode()).isEqualTo("why\n3");
    }
    ExecResult counted = sandbox().exec("seq 20000");
    assertThat(counted.stdout()).endsWith("\n20000\n");
    sandbox().stop();
    assertThat(sandbox().process(counted.execId()).await(Duration.ZERO).stdout())
        .isEqualTo(counted.stdout());
    assertThat(pagedStdout(counted.execId())).isEqualTo(numbers(1, 20_000));
  }

  @Test
  void aFollowedLogBringsOutputWhileTheCommandRuns() {
    ProcessClient process =
        sandbox()
            .process(
                exec(shell("echo ask; read -r name; echo \"$name\" >&2; exit 4").background(true))
                    .execId());
    List<String> seen = new ArrayList<>();
    ExecResult result =
        process.stream(
            null,
            true,
            event -> {
              seen.add(event.stream() + " " + new String(event.data(), UTF_8));
              if (seen.size() == 1) {
                process.input(new ProcessInputRequest("answer\n", null));
              }
            });
    assertThat(seen).containsExactly("STDOUT ask\n", "STDERR answer\n");
    assertThat(result.exitCode()).isEqualTo(4);
  }
}
