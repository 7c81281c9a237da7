package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogQuery;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A secret whose value the sandbox has. */
class MaskingTest extends UndoFixture {
  private final String value = "plain-" + UUID.randomUUID();
  private final String hidden = "*".repeat(value.length());

  @BeforeEach
  void inject() {
    cubby.client().secrets().set(SecretRequest.of("PLAIN", value));
    sandbox().inject(List.of("plain"));
  }

  @AfterEach
  void delete() {
    cubby.client().secrets().delete("PLAIN");
  }

  @Test
  @Tag("root")
  void itIsMaskedWhenItComesInPiecesAndCubbyWritesItNowhere() {
    String dribble =
        "for ((i = 0; i < ${#PLAIN}; i += 3)); do printf %s \"${PLAIN:i:3}\"; sleep 0.01; done";
    ExecResult result =
        exec(ExecRequest.shell(dribble + "; echo $PLAIN >&2 # " + value).note("Use " + value));
    exec(
        ExecRequest.shell("echo \"error: $PLAIN\"; exec -a \"$PLAIN\" sleep 600")
            .readyLog("error"));
    sandbox().save(name);

    assertThat(List.of(result.stdout(), result.stderr().strip())).containsOnly(hidden);
    assertThat(cubby.run("exec", id, "--", "bash", "-c", dribble).succeeded().stdout())
        .isEqualTo(hidden);
    assertThat(
            cubby
                .client()
                .logs()
                .search(LogQuery.of(id).withQuery("error").withWait(PATIENCE))
                .entries())
        .extracting(LogEntry::message)
        .contains("error: " + hidden);
    assertThat(List.of(sandbox().processes().processes().toString(), steps().toString()))
        .allSatisfy(text -> assertThat(text).contains(hidden).doesNotContain(value));
    assertThat(StoredText.find(cubby, value, hidden))
        .isNotEmpty()
        .allMatch(line -> line.endsWith(hidden));
  }

  @Test
  void inAFileItIsMaskedInDiffsAndPagesButNotInADownload() {
    Step step = step("echo \"key=$PLAIN\" > settings; touch \"$PLAIN\"");

    assertThat(
            List.of(
                step.toString(),
                sandbox().diff(null).toString(),
                sandbox().stepDiff(step.id()).toString(),
                sandbox().files().list(".", 0, null).toString()))
        .allSatisfy(text -> assertThat(text).contains(hidden).doesNotContain(value));
    assertThat(sandbox().files().page("settings", 10, 8, FileContent.Encoding.UTF8))
        .matches(page -> page.content().equals("********") && page.notice().contains("secret"));
    assertThat(sandbox().files().read("settings")).asString(UTF_8).isEqualTo("key=" + value + "\n");
  }

  @Test
  void aBuildIsReusedOnlyWithTheSameSecrets() {
    BuildRequest build = BuildRequest.shell("echo ${#PLAIN} > out # " + value).out("out").build();
    succeeded(sandbox().build(build));
    assertThat(sandbox().build(build).reused()).isTrue();
    assertThat(steps().toString()).doesNotContain(value);

    assertThat(sandbox(start(request())).build(build).reused()).isFalse();
    cubby.client().secrets().set(SecretRequest.of("PLAIN", "new"));
    assertThat(sandbox().build(build).reused()).isFalse();
  }

  @Test
  void aCommandGetsAllSecretsOfADotenvFileThatItIsGiven(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve(".env"), "\uFEFFexport ONE='1 1'\r\nTWO = 2\r\n");

    assertThat(cubby.run("secret", "import", file.toString()).succeeded().stdout())
        .contains("ONE", "TWO", "too short or ordinary");
    assertThat(
            cubby
                .run("run", "--secret", "one", "--", "sh", "-c", "echo \"$ONE/$TWO\"")
                .succeeded()
                .stdout())
        .isEqualTo("1 1/\n");
    cubby.run("secret", "rm", "one").succeeded();
    cubby.client().secrets().delete("TWO");
  }
}
