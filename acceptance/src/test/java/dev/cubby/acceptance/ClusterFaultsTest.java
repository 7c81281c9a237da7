package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What becomes of sandboxes when the cluster has no room for them, or takes it away. */
class ClusterFaultsTest extends ClusterFixture {
  @Override
  Map<String, String> settings() {
    return Map.of("pool.size", "0", "sandbox.disk", "64 MiB", "sandbox.disk-poll", "1h");
  }

  @Test
  void aPodThatNoNodeTakesIsQueuedWithTheClustersReason() {
    Sandbox queued;
    cubby.kubectl("cordon", "node-1", "node-2");
    try {
      queued = cubby.client().start(StartRequest.builder().waitUpTo(Duration.ofSeconds(4)).build());
      Sandbox dropped =
          cubby.client().start(StartRequest.builder().waitUpTo(Duration.ofSeconds(2)).build());
      assertThat(cubby.client().sandbox(dropped.id()).stop().status())
          .isEqualTo(SandboxStatus.TERMINATED);
      SandboxFixture.patiently()
          .until(() ->
              cubby
                  .inSandboxes("get", "pods", "-l", "cubby.dev/sandbox=" + dropped.id())
                  .isEmpty());
    } finally {
      cubby.kubectl("uncordon", "node-1", "node-2");
    }

    assertThat(queued.status()).isEqualTo(SandboxStatus.QUEUED);
    assertThat(queued.statusReason()).contains("2 node(s) were unschedulable");
    assertThat(run(cubby.client().sandbox(queued.id()), "echo placed")).isEqualTo("placed\n");
  }

  @Test
  void aQuotaQueuesItToo() {
    cubby.inSandboxes("create", "quota", "none", "--hard=pods=0");
    SandboxClient sandbox;
    try {
      SandboxFixture.patiently()
          .until(() ->
              cubby
                  .inSandboxes("get", "quota/none", "-o", "jsonpath={.status.used}")
                  .contains("pods"));
      sandbox =
          cubby
              .client()
              .sandbox(
                  cubby
                      .client()
                      .start(StartRequest.builder().waitUpTo(Duration.ZERO).build())
                      .id());
      assertThat(awaitStatus(sandbox, SandboxStatus.QUEUED).statusReason())
          .contains("exceeded quota");
    } finally {
      cubby.inSandboxes("delete", "quota/none");
    }
    awaitStatus(sandbox, SandboxStatus.READY);
  }

  @Test
  void aPullThatFailsOnTheNodeSaysSo() throws IOException {
    cubby
        .client()
        .images()
        .load(
            new ByteArrayInputStream(TestImage.busybox("unpulled").ociArchive("unpulled:v1")),
            null);
    String selector = "{\"spec\": {\"selector\": {\"app.kubernetes.io/name\": \"%s\"}}}";
    cubby.kubectl("patch", "service/cubby-registry", "-p", selector.formatted("nothing"));
    try {
      Problem refusal =
          SandboxFixture.refusal(() -> start(StartRequest.builder().image("unpulled:v1")));

      assertThat(refusal.message())
          .contains("is failed", "could not pull its image")
          .doesNotContainPattern("[0-9a-f]{64}");
    } finally {
      cubby.kubectl("patch", "service/cubby-registry", "-p", selector.formatted("cubby"));
    }
  }

  @Test
  void aDrainedSandboxIsParkedWithItsFiles() {
    SandboxClient sandbox = start();
    run(sandbox, "echo unsaved > note");
    String node = cubby.podOf(sandbox.status().id()).at("/spec/nodeName").asString();
    try {
      cubby.kubectl(
          "drain", node, "--force", "--delete-emptydir-data", "--pod-selector=cubby.dev/sandbox");

      assertThat(awaitStatus(sandbox, SandboxStatus.PARKED).statusReason())
          .contains("evicted it from " + node, "files are kept");
      assertThat(run(sandbox, "cat note")).isEqualTo("unsaved\n");
    } finally {
      cubby.kubectl("uncordon", node);
    }
  }

  @Test
  void oneThatItsNodeEvictsForItsFilesIsInterrupted() {
    SandboxClient sandbox = start();

    run(sandbox, "fallocate -l 1500M filler");

    assertThat(awaitStatus(sandbox, SandboxStatus.INTERRUPTED).statusReason())
        .contains("Kubernetes evicted it", "ephemeral", "never saved");
  }

  @Test
  void anOutOfMemoryKillOfTheWholePodSaysSo() {
    SandboxClient sandbox = start(StartRequest.builder().memoryMiB(48L));

    // No kill frees what these files hold, so on cgroup v1 too it comes to the guest.
    sandbox.exec(
        ExecRequest.shell(
                "echo 1000 > /proc/1/oom_score_adj; echo 0 > /proc/self/oom_score_adj; exec cat"
                    + " /dev/zero > /dev/filler")
            .background(true)
            .build());

    assertThat(awaitStatus(sandbox, SandboxStatus.INTERRUPTED).statusReason())
        .contains("ran out of memory");
  }

  @Test
  void killingANodeInterruptsItsSandboxesAndNoOthers() {
    SandboxClient spared = startOn("node-1", "node-2", StartRequest.builder());
    SandboxClient saved = startOn("node-2", "node-1", StartRequest.builder());
    SandboxClient parked = startOn("node-2", "node-1", StartRequest.builder());
    SandboxClient lasting =
        startOn("node-2", "node-1", StartRequest.builder().workspace("lasting"));
    for (SandboxClient sandbox : List.of(saved, parked, lasting)) {
      run(sandbox, "echo saved > note");
      sandbox.save();
      run(sandbox, "echo latest > note");
    }
    parked.park();
    ExecResult waiting =
        spared.exec(
            ExecRequest.shell("until [ -e go ]; do sleep 0.1; done; echo on")
                .background(true)
                .build());
    ExecResult doomed = saved.exec(ExecRequest.shell("sleep 600").background(true).build());
    CubbyClient survivor =
        cubby.replicas().stream()
            .filter(replica -> replica.node().equals("node-1"))
            .findFirst()
            .orElseThrow()
            .client();
    List<SandboxClient> all =
        Stream.of(spared, saved, parked, lasting)
            .map(each -> survivor.sandbox(each.status().id()))
            .toList();

    ChartInstallation.cluster("kill-node", "node-2");
    try {
      Sandbox lost = awaitStatus(all.get(1), SandboxStatus.INTERRUPTED);
      String snapshot = "last-of-" + lost.id();
      assertThat(lost.statusReason()).contains("node-2, was lost", snapshot);
      assertThat(all.get(1).process(doomed.execId()).await(SandboxFixture.PATIENCE).status())
          .isEqualTo(ProcessStatus.UNKNOWN);
      assertThat(awaitStatus(all.get(3), SandboxStatus.INTERRUPTED).statusReason())
          .contains("workspace");

      for (StartRequest.Builder again :
          List.of(
              StartRequest.builder().snapshot(snapshot),
              StartRequest.builder().workspace("lasting"))) {
        assertThat(run(survivor.sandbox(survivor.start(again.build()).id()), "cat note"))
            .isEqualTo("saved\n");
      }
      assertThat(run(all.get(2), "cat note")).isEqualTo("latest\n");
      run(all.get(0), "touch go");
      assertThat(all.get(0).process(waiting.execId()).await(SandboxFixture.PATIENCE).stdout())
          .isEqualTo("on\n");
    } finally {
      ChartInstallation.cluster("start-node", "node-2");
      cubby.awaitReplicas();
      cubby.renewClient();
    }
  }

  private SandboxClient startOn(String node, String other, StartRequest.Builder request) {
    cubby.kubectl("cordon", other);
    try {
      SandboxClient sandbox = start(request);
      assertThat(cubby.podOf(sandbox.status().id()).at("/spec/nodeName").asString())
          .isEqualTo(node);
      return sandbox;
    } finally {
      cubby.kubectl("uncordon", other);
    }
  }

  @Test
  void aSandboxThatCannotBeSavedKeepsItsPodAndItsFiles() {
    SandboxClient sandbox = start();
    // Read once for each name, it is more than a layer may be.
    run(
        sandbox,
        "echo unsaved > note; head -c 200M /dev/zero > big; for n in $(seq 20); do ln big $n; done;"
            + " sleep 600 &");
    String pod = podName(sandbox);

    assertThat(SandboxFixture.refusal(sandbox::park).message()).contains("could not be saved");

    assertThat(run(sandbox, "cat note; pgrep -c sleep; rm big [0-9]*")).isEqualTo("unsaved\n0\n");
    assertThat(podName(sandbox)).isEqualTo(pod);
    sandbox.park();
    assertThat(run(sandbox, "cat note")).isEqualTo("unsaved\n");
  }

  @Test
  void aWorkspaceThatLosesItsLatestFilesSaysSoToItsNextSandbox() {
    SandboxClient first = start(StartRequest.builder().workspace("reverted"));
    run(first, "echo saved > note");
    first.save();
    run(first, "echo latest > note; fallocate -l 1500M filler");
    awaitStatus(first, SandboxStatus.INTERRUPTED);

    ExecResult read = start(StartRequest.builder().workspace("reverted")).exec("cat note");

    assertThat(read.stdout()).isEqualTo("saved\n");
    assertThat(Json.MAPPER.writeValueAsString(read)).contains("as they were last saved");
  }
}
