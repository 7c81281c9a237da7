package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EditRequest;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The client's calls that no command of the CLI makes. */
@ExtendWith(SharedInstallation.class)
class JavaClientTest {
  private final CubbyClient client;
  private final SandboxClient sandbox;

  JavaClientTest(TestInstallation cubby) {
    client = cubby.client();
    sandbox = client.sandbox(client.start(StartRequest.builder().build()).id());
  }

  @AfterEach
  void stopSandbox() {
    sandbox.stop();
  }

  @Test
  void filesAreWrittenEditedListedAndPaged() {
    FileClient files = sandbox.files();
    String path = "new/a+b &c%.txt";

    files.write(path, "one two".getBytes(UTF_8));
    files.edit(new EditRequest(path, "two", "three"));

    assertThat(files.read(path)).asString(UTF_8).isEqualTo("one three");
    assertThat(files.page(path, 3, 4, FileContent.Encoding.UTF8).content()).isEqualTo(" thr");
    assertThat(files.list("new", 0, null).entries())
        .extracting(FileEntry::name)
        .containsExactly("a+b &c%.txt");
    assertThat(sandbox.steps(null).steps())
        .extracting(Step::kind)
        .containsSubsequence("edit", "start");
  }

  @Test
  void commandIsPagedFedAndAwaited() {
    ProcessClient process =
        sandbox.process(
            sandbox.exec(ExecRequest.shell("echo first; cat").background(true).build()).execId());

    assertThat(process.output(null, Duration.ofSeconds(30)).stdout()).isEqualTo("first\n");
    assertThat(process.stopDryRun().stillRunning()).isTrue();
    process.input(new ProcessInputRequest("last\n", true));

    assertThat(process.await(Duration.ofSeconds(30), 5).stdout())
        .endsWith("last\n")
        .doesNotContain("first");
    assertThat(client.health().ready()).isTrue();
  }
}
