package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What a sandbox in a pod can do and reach. Every host here is the test's own. */
class ClusterSandboxTest extends ClusterFixture {
  private static final String TESTER = ChartInstallation.testersName();
  private static final String ADDRESS = System.getenv("TEST_CLUSTER_ADDRESS");

  private final List<HttpServer> servers = new ArrayList<>();

  @Override
  Map<String, String> settings() {
    return Map.of("egress.allow-private", "%1$s:443, %1$s:8080".formatted(TESTER));
  }

  @BeforeAll
  void serve() throws IOException {
    for (int port : List.of(443, 8080, 8081)) {
      servers.add(
          HttpServer.create(
              new InetSocketAddress(ADDRESS, port),
              0,
              "/",
              exchange -> {
                try (exchange) {
                  byte[] body =
                      "%d %s %d\n"
                          .formatted(
                              port,
                              exchange.getRequestURI(),
                              exchange.getRequestBody().readAllBytes().length)
                          .getBytes(UTF_8);
                  exchange.sendResponseHeaders(200, body.length);
                  exchange.getResponseBody().write(body);
                }
              }));
      servers.getLast().start();
    }
  }

  @AfterAll
  void stopServers() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void theGatewayHoldsEveryWayOutToTheSameRules() {
    SandboxClient sandbox = start();
    String curl = "curl -sS --max-time 20 ";

    assertThat(
            run(
                sandbox,
                "head -c 3M /dev/zero | %s --data-binary @- '%s:8080?a'".formatted(curl, TESTER)))
        .isEqualTo("8080 /?a 3145728\n");
    assertThat(run(sandbox, curl + "--proxytunnel %s:8080/b".formatted(TESTER)))
        .isEqualTo("8080 /b 0\n");
    assertThat(run(sandbox, curl + "--noproxy '*' %s:443/c".formatted(TESTER)))
        .isEqualTo("443 /c 0\n");
    assertThat(run(sandbox, curl + "%1$s:8080/d %1$s:8081/e".formatted(TESTER)))
        .startsWith("8080 /d 0\nCubby refused the connection to " + TESTER + ":8081");
    assertThat(run(sandbox, curl + ADDRESS + ":8081")).contains("Cubby refused");
    assertThat(sandbox.status().steps().getLast().hosts())
        .singleElement()
        .matches(host -> !host.allowed() && host.port() == 8081);

    sandbox.setEgress(EgressRules.NONE);
    assertThat(run(sandbox, curl + TESTER + ":8080")).contains("Cubby refused");
  }

  @Test
  void aSandboxReachesNothingPastTheGatewayAndDoctorSaysWhenItCan() {
    SandboxClient sandbox = start();
    String neighbour = cubby.podOf(start().status().id()).at("/status/podIP").asString();
    String reach =
        "for place in %s/8080 %s/2 %s; do timeout 2 bash -c \"> /dev/tcp/$place\" && echo reached; done; true"
            .formatted(
                ADDRESS,
                neighbour,
                URI.create(cubby.replicas().getFirst().url()).getHost() + "/7700");
    assertThat(run(sandbox, reach)).isEmpty();
    assertThat(doctor()).contains("OK       network policy");

    ChartInstallation.cluster("policies", "off");
    try {
      assertThat(run(sandbox, reach)).hasLineCount(3);
      SandboxFixture.patiently()
          .until(() -> doctor().contains("WARNING  network policy: THIS CLUSTER DOES NOT ENFORCE"));
      SandboxFixture.patiently()
          .untilAsserted(() ->
              assertThat(sandbox.status().limitations())
                  .map(Sandbox.Limitation::name)
                  .contains("unenforced_network"));
    } finally {
      ChartInstallation.cluster("policies", "on");
    }
    SandboxFixture.patiently().until(() -> doctor().contains("OK       network policy"));
  }

  @Test
  void aLinkIsReachedByItsNameWithNoProxy() {
    SandboxClient far = start();
    EchoApp.serve(far);
    SandboxClient near = start();
    near.services()
        .wire(
            ServiceRequest.named("db")
                .port(5432)
                .fromBox(far.status().id())
                .fromPort(3000)
                .build());

    assertThat(run(near, "curl -sS --noproxy '*' db:5432/streams; curl -sS db:5432/streams"))
        .isEqualTo("00");
  }

  @Test
  void itsPodHasLimitsAndNoRightsAndTheServersHaveFew() {
    SandboxClient sandbox = start();

    JsonNode pod = cubby.podOf(sandbox.status().id()).get("spec");
    assertThat(pod.at("/containers/0/resources/limits/memory").asString()).isEqualTo("536870912");
    assertThat(pod.at("/containers/0/resources/requests/memory").asString()).isEqualTo("67108864");
    assertThat(
            run(
                sandbox,
                "ls -A /run/secrets /var/run/secrets 2>/dev/null; su user -c 'sudo id -u'; ls -d"
                    + " /work/"))
        .isEqualTo("0\n/work/\n");
    assertThat(
            sandbox
                .exec("python3 -c 'bytearray(900 << 20)' && head -c 900M /dev/zero | tail")
                .outOfMemory())
        .isTrue();
    assertThat(sandbox.status().usage().processes()).isPositive();
    String account = "--as=system:serviceaccount:%s:cubby".formatted(cubby.namespace());
    assertThat(
            cubby
                .inSandboxes("auth", "can-i", "--list", account)
                .lines()
                .filter(line -> line.matches("[a-z].*") && !line.startsWith("self")))
        .map(line -> line.split(" ", -1)[0])
        .containsExactlyInAnyOrder("pods", "events", "namespaces");
  }

  @Test
  void whatItLacksIsSaidAndRefused() {
    SandboxClient sandbox = start(StartRequest.builder().checkpoints(true));

    assertThat(sandbox.status().checkpoints()).isFalse();
    assertThat(sandbox.status().limitations())
        .map(Sandbox.Limitation::name)
        .contains("no_freezing", "no_automatic_checkpoints", "fatal_out_of_memory");
    assertThat(SandboxFixture.refusal(sandbox::freeze).next()).contains("Park it");
    assertThat(cubby.run("status", sandbox.status().id()).succeeded().stdout())
        .contains("cannot be frozen");
  }

  @Test
  void aCheckpointIsComparedRewoundAndUndone() {
    SandboxClient sandbox = start();
    run(sandbox, "echo one > note; rm /etc/issue");
    String saved = sandbox.save().checkpoint();
    run(sandbox, "echo two > note; echo more >> /etc/debian_version");

    assertThat(Json.MAPPER.writeValueAsString(sandbox.diff(saved)))
        .contains("-one", "+two", "+more");
    String undo = sandbox.rewind(saved).undo();
    assertThat(run(sandbox, "cat note; test ! -e /etc/issue")).isEqualTo("one\n");
    sandbox.rewind(undo);
    assertThat(run(sandbox, "cat note")).isEqualTo("two\n");
  }

  @Test
  void aWorkspaceOutlivesItsSandboxAndItsArchive() {
    SandboxClient first = start(StartRequest.builder().workspace("kept"));
    run(first, "echo kept > note");
    Artifact artifact = first.files().export("note");
    first.stop();
    cubby.run("workspace", "archive", "kept").succeeded();
    cubby.run("workspace", "restore", "kept").succeeded();

    assertThat(run(start(StartRequest.builder().workspace("kept")), "cat note"))
        .isEqualTo("kept\n");
    assertThat(Outcome.of("curl", "-sS", artifact.url()).succeeded().stdout()).isEqualTo("kept\n");
  }

  @Test
  void aSnapshotMovesToASingleMachineAndBack(@TempDir Path folder) throws IOException {
    cubby
        .client()
        .images()
        .load(new ByteArrayInputStream(TestImage.busybox("moving").ociArchive("moving:v1")), null);
    SandboxClient sandbox = start(StartRequest.builder().image("moving:v1"));
    run(sandbox, "echo cluster > note; busybox ln note twin");
    sandbox.save("there");
    String there = folder.resolve("there.tar").toString();
    String back = folder.resolve("back.tar").toString();
    cubby.run("snapshot", "export", "there", there).succeeded();

    try (TestInstallation machine =
        TestInstallation.start(Map.of("pool.size", "0", "disk.driver", "directory"), _ -> {})) {
      machine.run("snapshot", "import", "there", there).succeeded();
      SandboxClient local =
          machine
              .client()
              .sandbox(
                  machine.client().start(StartRequest.builder().snapshot("there").build()).id());
      run(local, "echo machine >> twin");
      local.save("back");
      machine.run("snapshot", "export", "back", back).succeeded();
    }
    cubby.run("snapshot", "import", "back", back).succeeded();

    assertThat(run(start(StartRequest.builder().snapshot("back")), "cat note"))
        .isEqualTo("cluster\nmachine\n");
  }

  @Test
  void theDefaultImageHasItsScreenAndBrowser() {
    SandboxClient sandbox = start(StartRequest.builder().image("default").size(2.0));

    Shot shot =
        sandbox
            .screen()
            .shot(
                ShotRequest.builder()
                    .url("http://%s:8080/page".formatted(TESTER))
                    .waitFor("text=8080 /page")
                    .build());

    assertThat(shot.ok()).as(shot.notice()).isTrue();
    assertThat(sandbox.status().steps())
        .flatMap(step -> requireNonNullElse(step.hosts(), List.<Step.Host>of()))
        .anyMatch(host -> host.allowed() && host.port() == 8080);
  }

  private String doctor() {
    return cubby.kubectl("exec", "deployment/cubby", "--", "cubby", "doctor");
  }

  @Test
  void theProxyRefusesWhatItCannotReadAndServesOn() {
    SandboxClient sandbox = start();

    for (String request :
        List.of(
            "GET http://a:\\r\\n\\r\\n80 ",
            "GET / HTTP/1.1\\r\\n\\r\\n",
            "CONNECT a:0 HTTP/1.1\\r\\n\\r\\n",
            "\\0")) {
      String send = "exec 3<>/dev/tcp/127.0.0.1/1; printf '%s' >&3; head -1 <&3".formatted(request);
      assertThat(run(sandbox, send)).as(request).startsWith("HTTP/1.1 502");
    }
  }
}
