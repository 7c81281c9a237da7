package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxClient;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** A sandbox that fills its 64 MiB, on each driver. */
@Hurried
@Tag("slow")
class FullDiskTest extends UndoFixture {
  @AutoClose private final ExecutorService thread = Executors.newSingleThreadExecutor();

  @Test
  void withTheDirectoryDriver() {
    fillAndRecover(cubby.client());
  }

  @Test
  void withTheBtrfsDriver() {
    try (var btrfs =
        TestInstallation.start(
            Map.of("disk.driver", "btrfs", "sandbox.disk", "64 MiB", "pool.size", "0"))) {
      fillAndRecover(btrfs.client());
    }
  }

  @TestFactory
  DynamicTest forAnE2bProgram() {
    NodePackage.build();
    return NodePackage.launch(
        "e2b/small/disk.test.ts", E2bTest.variables(cubby, "e2b-disk"), thread);
  }

  private void fillAndRecover(CubbyClient client) {
    SandboxClient full = client.sandbox(client.start(request().size(0.5).build()).id());
    SandboxClient neighbour = client.sandbox(client.start(request().size(0.5).build()).id());
    byte[] content = new byte[4 << 20];
    try {
      full.files().write("precious", "kept".getBytes(UTF_8));
      ExecResult filler =
          full.exec(
              shell("while head -c 4000000 /dev/urandom >> filler; do sleep 0.02; done")
                  .waitUpTo(PATIENCE)
                  .build());
      // A hard quota fails the write; a polled one ends the writer.
      assertThat(filler.stderr() + filler.message())
          .containsAnyOf("Disk quota exceeded", "its limit is 64 MiB");

      Problem refused = refusal(() -> full.files().write("precious", content));
      assertThat(refused.code()).isEqualTo(ErrorCode.TOO_LARGE);
      assertThat(refused.message()).containsPattern("it uses [\\d.]+ MiB, and its limit is 64 MiB");
      assertThat(neighbour.files().write("file", content).size()).isEqualTo(content.length);

      // A checkpoint that holds the filler must not keep its space from the sandbox.
      full.save();
      full.park();
      assertThat(succeeded(full.exec("cat precious && rm filler")).stdout()).isEqualTo("kept");
      assertThat(full.files().write("more", content).size()).isEqualTo(content.length);
      succeeded(full.exec("head -c 30000000 /dev/urandom > again"));
    } finally {
      full.stop();
      neighbour.stop();
    }
  }
}
