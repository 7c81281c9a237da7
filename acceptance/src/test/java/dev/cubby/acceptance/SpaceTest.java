package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.StartRequest;
import org.junit.jupiter.api.Test;

class SpaceTest extends SandboxFixture {
  private static final long MIB = 1 << 20;

  @Test
  void showsWhatEachKindOfThingTakesInTheKeysOwnProject() {
    String key =
        cubby.client().createKey(new KeyRequest("counter", Scope.WRITE, "counted")).secret();
    try (CubbyClient client = CubbyClient.create(cubby.url(), key)) {
      SandboxClient sandbox =
          client.sandbox(
              client
                  .start(StartRequest.builder().name("hoarder").size(0.5).checkpoints(true).build())
                  .id());
      succeeded(sandbox.exec("head -c 8M /dev/urandom > gone"));
      succeeded(sandbox.exec("rm gone; head -c 3M /dev/urandom > kept"));
      assertThat(cubby.run("df").succeeded().stdout())
          .containsPattern("counted +sandboxes +1 +3[.\\d]* MiB +hoarder");
      sandbox.save(new SaveRequest("hoard", null, null));

      await()
          .untilAsserted(() -> {
            assertThat(bytes(client, SpaceReport.Kind.CHECKPOINTS)).isBetween(8 * MIB, 9 * MIB);
            assertThat(bytes(client, SpaceReport.Kind.SNAPSHOTS)).isBetween(3 * MIB, 4 * MIB);
          });
      assertThat(client.space().uses())
          .extracting(SpaceReport.Use::project)
          .containsOnly("counted", null);
      assertThat(client.space().uses().getLast().bytes())
          .as("the built-in image")
          .isGreaterThan(100 * MIB);

      sandbox.stop();
      assertThat(bytes(client, SpaceReport.Kind.SANDBOXES)).isZero();
    }
  }

  private static long bytes(CubbyClient client, SpaceReport.Kind kind) {
    return client.space().uses().stream()
        .filter(use -> use.kind() == kind)
        .findFirst()
        .orElseThrow()
        .bytes();
  }
}
