package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ToolchainTest extends SandboxFixture {
  private static final String GATE = "echo waiting; until [ -e /go ]; do sleep 0.05; done\n";

  @Test
  void startsShareOneBuildWhichLaterToolchainsAreAddedTo() throws IOException {
    recipe(
        "beta",
        "\uFEFF# The second.\r\n# ENV PATH=/opt/beta:$PATH\r\n"
            + GATE
            + "mkdir /opt/beta; ln -s /bin/echo /opt/beta/beta; echo beta >>/etc/installed\r\n"
            + "rm /usr/bin/jq\r\n");
    recipe("alpha", "echo alpha >>/etc/installed");
    String first = start(with("Beta").waitUpTo(Duration.ZERO));
    String second = start(with("beta").waitUpTo(Duration.ZERO));
    String builder = builderOf(first);
    assertThat(builderOf(second)).isEqualTo(builder);
    sandbox(builder).exec("touch /go");
    awaitReady(first);
    awaitReady(second);
    assertThat(sandbox(builder).status().status()).isEqualTo(SandboxStatus.TERMINATED);

    id = start(with("beta", "alpha").waitUpTo(PATIENCE));
    assertThat(sandbox().status().image()).isEqualTo("slim+alpha+beta");
    assertThat(run("cat /etc/installed; beta hi; ! command -v jq")).isEqualTo("beta\nalpha\nhi\n");
    assertThat(sandbox(start(with("alpha", "beta").waitUpTo(Duration.ZERO))).status().image())
        .isEqualTo("slim+alpha+beta");
    assertThat(cubby.run("toolchain", "ls").succeeded().stdout())
        .containsPattern("beta +owner +slim\\+alpha\\+beta, slim\\+beta +The second\\.")
        .containsPattern("go +Cubby");
    assertThat(cubby.client().space().uses())
        .filteredOn(use -> use.kind() == SpaceReport.Kind.IMAGES && "default".equals(use.project()))
        .singleElement()
        .matches(images -> images.count() >= 2);

    String key = cubby.client().createKey(new KeyRequest("k", null, "no-toolchains")).secret();
    try (CubbyClient other = CubbyClient.create(cubby.url(), key)) {
      assertThat(other.toolchains()).allMatch(toolchain -> toolchain.images().isEmpty());
    }

    recipe("alpha", "echo edited >>/etc/installed");
    id = start(with("alpha", "beta").waitUpTo(PATIENCE));
    assertThat(run("cat /etc/installed")).isEqualTo("beta\nedited\n");
  }

  @Test
  void aFailureQuotesTheRecipesEndAndNamesItsLog() throws IOException {
    recipe("broken", "seq 5000\nls /no/such\necho unreached");
    Problem problem = refusal(() -> start(with("broken").waitUpTo(PATIENCE)));

    assertThat(problem.code()).isEqualTo(ErrorCode.INVALID);
    assertThat(problem.message())
        .contains("exited with 2", "5000", "/no/such")
        .doesNotContain("unreached");
    var names = Pattern.compile("command (\\w+),.* sandbox (\\w+)").matcher(problem.next());
    assertThat(names.find()).as(problem.next()).isTrue();
    id = names.group(2);
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.TERMINATED);
    assertThat(pagedStdout(names.group(1))).isEqualTo(numbers(1, 5000));
  }

  @Test
  void anUnknownOrUnreadableRecipeIsRefusedAtOnce() throws IOException {
    assertThat(refusal(() -> start(with("rsut"))).next()).isEqualTo("Did you mean rust?");
    Outcome.of("chmod", "600", recipe("private", "true").toString()).succeeded();
    assertThat(refusal(() -> start(with("private"))).next()).contains("chmod a+r");
  }

  @Test
  void aRestartStopsTheBuilderAndBuildsAgain() throws IOException {
    recipe("slow", GATE);
    String waiting = start(with("slow").waitUpTo(Duration.ZERO));
    String lost = builderOf(waiting);

    cubby.restart(Part.SERVER);

    await().atMost(PATIENCE).until(() -> sandbox(lost).status().status().isFinal());
    sandbox(await().atMost(PATIENCE).until(() -> builderOf(waiting), next -> !next.equals(lost)))
        .exec("touch /go");
    awaitReady(waiting);
  }

  private Path recipe(String name, String text) throws IOException {
    return Files.writeString(cubby.installation().toolchains().resolve(name + ".sh"), text);
  }

  private static StartRequest.Builder with(String... toolchains) {
    return StartRequest.builder().toolchains(List.of(toolchains));
  }

  /** As its status names it, once the recipe has come to its gate. */
  private String builderOf(String waiting) {
    return await()
        .atMost(PATIENCE)
        .until(
            () -> Objects.toString(sandbox(waiting).status().statusReason()),
            reason -> reason.endsWith(": waiting"))
        .replaceFirst(".* in sandbox (\\w+): waiting", "$1");
  }

  private void awaitReady(String which) {
    Sandbox arrived =
        await()
            .atMost(PATIENCE)
            .until(() -> sandbox(which).status(), now -> now.status() != SandboxStatus.STARTING);
    assertThat(arrived.status()).as(arrived.statusReason()).isEqualTo(SandboxStatus.READY);
  }
}
