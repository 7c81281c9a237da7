package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IsolationTest extends SandboxFixture {
  @Test
  void aSandboxSeesNoHostFileOrProcess() {
    Path ownerKey = cubby.installation().ownerKeyFile();
    assertThat(ownerKey).exists();
    run("ln -s '%s' link".formatted(ownerKey));
    assertThat(
            Stream.of(ownerKey.toString(), "link", "../../../.." + ownerKey)
                .map(path -> refusal(() -> sandbox().files().read(path)).code()))
        .containsOnly(ErrorCode.NOT_FOUND);
    assertThat(run("find / -xdev -name owner.key -o -name cubby.db; find /run -type s"))
        .isEqualTo("/run/cubby/host/gateway/socket\n");
    assertThat(run("ps -eo comm=")).contains("ps").doesNotContain("java");
    if (sandbox().status().isolation() == Isolation.CONTAINER) { // Others have ids of their own.
      assertThat(run("cat /proc/self/uid_map").strip().split("\\s+"))
          .containsExactly("0", "" + cubby.installation().firstHostId(), "65535");
    }
  }

  @Test
  void aSandboxSeesNothingOfAnother() {
    SandboxClient other = sandbox(start(StartRequest.builder()));
    String server =
        "echo x | tee /workspace/theirs /tmp/theirs /dev/shm/theirs /usr/theirs; exec python3 -m"
            + " http.server 8000";
    assertThat(other.exec(shell(server).readyPort(8000).build()).ready()).isTrue();
    assertThat(run("find /workspace /tmp /dev/shm /usr -maxdepth 1 -name theirs")).isEmpty();
    assertThat(run("ps -eo args=")).doesNotContain("http.server");
    assertThat(sandbox().exec("curl -s localhost:8000").exitCode()).isEqualTo(7);
  }

  @Test
  void aForkBombHarmsOnlyItsOwnSandboxAndCanBeStopped() {
    SandboxClient neighbour = sandbox(start(StartRequest.builder()));
    run(
        "printf '#include <stdio.h>\\n#include <unistd.h>\\nint"
            + " main(){for(;;)if(fork()<0){puts(\"full\");fflush(stdout);sleep(1);}}' | cc -x c -"
            + " -o bomb");
    ExecResult bomb = exec(shell("./bomb").readyLog("full").waitUpTo(PATIENCE));
    assertThat(bomb.ready()).isTrue();

    assertThat(neighbour.exec("echo fine | cat").stdout()).isEqualTo("fine\n");
    Sandbox status = sandbox().status();
    assertThat(status.usage().processes()).isBetween(100, status.resources().processes() + 100);
    sandbox().process(bomb.execId()).stop();
    assertThat(run("ps -eo comm=")).doesNotContain("bomb");
  }

  @Test
  void aMemoryHogAloneIsKilledAndToldItsLimit() {
    SandboxClient neighbour = sandbox(start(StartRequest.builder()));
    String bystander =
        neighbour
            .exec(
                shell("python3 -c 'x = b\"x\" * (100 << 20); print(\"held\"); input()'")
                    .readyLog("held")
                    .build())
            .execId();

    ExecResult hog = sandbox().exec("python3 -c 'x = b\"x\" * (512 << 20)'");
    assertThat(hog.outOfMemory()).isTrue();
    assertThat(hog.message()).contains("256 MiB");
    ExecResult impostor = sandbox().exec("exit 137");
    assertThat(impostor.exitCode()).isEqualTo(137);
    assertThat(impostor.outOfMemory()).isFalse();
    assertThat(neighbour.process(bystander).await(Duration.ZERO).stillRunning()).isTrue();
  }

  @Test
  void aKillThatAPipeHidesIsStillMentioned() {
    ExecResult piped =
        succeeded(sandbox().exec("python3 -c 'x = b\"x\" * (512 << 20)' 2>&1 | tail -1"));
    assertThat(piped.outOfMemory()).isFalse();
    assertThat(piped.message()).contains("memory limit of 256 MiB");
  }

  @Test
  void sharedMemoryFillsUpBeforeTheSandboxDoes() {
    assertThat(sandbox().exec("head -c 1G /dev/zero > /dev/shm/x").stderr())
        .contains("No space left");
    assertThat(run("rm /dev/shm/x; echo usable")).isEqualTo("usable\n");
  }

  @Test
  void theCpuAllowanceIsWhatASandboxIsShown() {
    assertThat(sandbox().status().resources().cpus()).isEqualTo(1);
    assertThat(run("nproc")).isEqualTo("1\n");
  }

  @Test
  void anotherProjectsKeySeesNothing() {
    String named = start(StartRequest.builder().name("private"));
    String execId = sandbox(named).exec("echo secret | tee file").execId();
    ApiKey key = cubby.client().createKey(new KeyRequest("stranger", Scope.ADMIN, "elsewhere"));
    try (CubbyClient stranger = CubbyClient.create(cubby.url(), key.secret())) {
      assertThat(stranger.list(true, null).sandboxes()).isEmpty();
      assertThat(stranger.keys()).extracting(ApiKey::id).containsExactly(key.id());
      for (SandboxClient theirs : List.of(stranger.sandbox(named), stranger.sandbox("private"))) {
        assertThat(
                List.of(
                    refusal(theirs::status),
                    refusal(theirs::stop),
                    refusal(theirs::processes),
                    refusal(() -> theirs.steps(null)),
                    refusal(() -> theirs.exec("true")),
                    refusal(() -> theirs.attach(shell("true").build())),
                    refusal(() -> theirs.files().read("file")),
                    refusal(() -> theirs.process(execId).output(null, Duration.ZERO))))
            .extracting(Problem::code)
            .containsOnly(ErrorCode.NOT_FOUND);
      }
      SandboxClient own =
          stranger.sandbox(stranger.start(StartRequest.builder().name("private").build()).id());
      assertThat(refusal(() -> own.process(execId).await(Duration.ZERO)).code())
          .isEqualTo(ErrorCode.NOT_FOUND);
      own.stop();
    } finally {
      cubby.client().revokeKey(key.id());
    }
  }
}
