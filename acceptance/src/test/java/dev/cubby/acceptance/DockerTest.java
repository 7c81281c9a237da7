package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Docker in an emulated virtual machine, with images that are built there from no registry. */
@Tag("vm")
@Timeout(value = 40, unit = TimeUnit.MINUTES)
class DockerTest extends UndoFixture {
  private static final Duration EMULATED = Duration.ofMinutes(12);

  @Test
  void aComposeProjectHasAPreviewObeysTheEgressRulesAndComesBackFromASnapshot() throws IOException {
    String peer = id;
    run("echo from the peer > index.html");
    exec(ExecRequest.shell("python3 -m http.server 8000").readyPort(8000));
    id =
        start(
            request()
                .toolchains(List.of("docker"))
                .memoryMiB(1024L)
                .egress(EgressRules.NONE)
                .waitUpTo(Duration.ZERO));
    eventually().until(() -> sandbox().status().status() == SandboxStatus.READY);
    assertThat(sandbox().status().isolation()).isEqualTo(Isolation.MICROVM);
    Path project = Launcher.CHECKOUT.resolve("acceptance/apps/compose");
    for (Path file :
        List.of(
            project.resolve("Dockerfile"),
            project.resolve("compose.yaml"),
            Path.of("/bin/busybox"))) {
      sandbox().files().write(file.getFileName().toString(), Files.readAllBytes(file));
    }
    slowly("chmod +x busybox; docker compose build");

    sandbox()
        .services()
        .wire(ServiceRequest.named("app").port(8080).web(true).cmd("docker compose up").build());
    assertServes(id, "first");

    sandbox().services().wire(ServiceRequest.named("peer").port(8000).fromBox(peer).build());
    ExecResult calls =
        slowly(
            "docker compose exec store sh -c 'wget -qO- peer:8000; wget -q refused.test; wget -q"
                + " 203.0.113.9; echo second >/data/index.html'");
    assertThat(calls.stdout()).isEqualTo("from the peer\n");
    assertThat(recorded(calls.stepId()).hosts())
        .filteredOn(host -> !host.allowed())
        .map(Step.Host::host)
        .contains("refused.test", "203.0.113.9");

    ExecResult pull = slowly("! docker pull registry.refused.test/app");
    assertThat(recorded(pull.stepId()).hosts())
        .anyMatch(host -> host.host().equals("registry.refused.test") && !host.allowed());

    assertThat(
            slowly(
                    "docker run --rm workspace-web dd if=/dev/zero of=/dev/null bs=2000M count=1;"
                        + " echo $?; dmesg | grep -c 'Killed process'")
                .stdout())
        .as("a hog's exit code, and how many were killed")
        .isEqualTo("137\n1\n");

    assertThat(sandbox().save(name).ready()).isTrue();
    slowly("docker compose exec store sh -c 'echo third >/data/index.html'");
    assertServes(id, "third");
    sandbox().rewind(name);
    assertServes(id, "second");
    sandbox().park();
    assertServes(adopt(sandbox().fork(1).sandboxes().getFirst().id()), "second");

    assertThat(sandbox(start(StartRequest.builder().snapshot(name))).exec("docker ps").stderr())
        .contains("isolation microvm");
  }

  private ExecResult slowly(String cmd) {
    ExecResult begun = exec(ExecRequest.shell(cmd).timeout(EMULATED).waitUpTo(Duration.ZERO));
    return succeeded(
        eventually()
            .until(
                () -> sandbox().process(begun.execId()).await(PATIENCE),
                ran -> !ran.stillRunning()));
  }

  private void assertServes(String which, String page) {
    eventually()
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(new Visitor(sandbox(which).services().list().webUrl()).get("/").body())
                .isEqualTo(page + "\n"));
  }

  private static ConditionFactory eventually() {
    return await().atMost(EMULATED).pollInterval(Duration.ofSeconds(2));
  }
}
