package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Device;
import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * What leads out of a sandbox by the owner's leave. The private servers are other sandboxes' ports,
 * exposed on loopback.
 */
class PrivateEndpointTest extends SandboxFixture {

  @Test
  void anEnvironmentGivesVariablesAndOpensItsEndpointsToItsOwnSandboxes() throws IOException {
    EchoApp.serve(sandbox());
    int port = sandbox().ports().expose(3000).hostPort();
    String endpoint = "host.cubby.internal:" + port;
    String dead = "host.cubby.internal:" + TestInstallation.freePort();
    cubby
        .run(
            "environment",
            "set",
            "Staging",
            "-e",
            "A=theirs",
            "-e",
            "B=theirs",
            "--endpoint",
            "localhost:" + port + "," + dead)
        .succeeded();
    String member = start(request().environment("staging").env("B", "own"));

    assertThat(runIn(member, "echo $A $B; curl -s %s/streams".formatted(endpoint)))
        .isEqualTo("theirs own\n0");
    assertThat(run("curl -s " + endpoint)).contains("Cubby refused");
    assertThat(sandbox(member).status().environment().connections())
        .extracting(connection -> connection.endpoint() + " " + connection.reachable())
        .containsExactly(endpoint + " true", dead + " false");

    ServiceRequest external =
        ServiceRequest.named("api.example.test").externalUrl("http://" + endpoint + "/v2/").build();
    sandbox(member).services().wire(external);
    sandbox(member)
        .services()
        .wire(ServiceRequest.named("raw").port(7000).externalUrl("tcp://" + endpoint).build());
    List<JsonNode> seen =
        runIn(member, "curl -s -w '\\n' -d note api.example.test/a api.example.test/b raw:7000/c")
            .lines()
            .map(Json.MAPPER::readTree)
            .toList();
    assertThat(seen)
        .extracting(each ->
            "%s %s %s"
                .formatted(
                    each.at("/headers/host").asString(),
                    each.get("url").asString(),
                    each.get("body").asString()))
        .containsExactly(endpoint + " /v2/a note", endpoint + " /v2/b note", "raw:7000 /c note");
    sandbox().services().wire(external);
    assertThat(run("curl -s api.example.test"))
        .as("an external URL is no way round the rules")
        .contains("Cubby refused");

    ExecResult stream =
        sandbox(member)
            .exec(
                ExecRequest.shell("curl -sN %s/stream".formatted(endpoint))
                    .readyLog("first")
                    .build());
    cubby.run("environment", "rm", "staging").succeeded();
    assertThat(sandbox(member).process(stream.execId()).await(PATIENCE).exitCode()).isPositive();
  }

  @Test
  void onlyAnOwnerOpensPrivateAddresses() {
    try (CubbyClient admin =
        CubbyClient.create(
            cubby.url(),
            cubby.client().createKey(new KeyRequest("admin", Scope.ADMIN, null)).secret())) {
      assertThat(
              refusal(() ->
                      admin
                          .environments()
                          .set(new Environment("x", null, List.of("localhost:9"), null)))
                  .code())
          .isEqualTo(ErrorCode.FORBIDDEN);
      assertThat(
              refusal(() -> admin.devices().register(new DeviceRequest("x", "localhost:9", null)))
                  .code())
          .isEqualTo(ErrorCode.FORBIDDEN);
    }
  }

  @Test
  void adbReachesADeviceOnlyFromTheSandboxThatHasIt() {
    run("apt-get install -y -qq --no-install-recommends adb adbd");
    String user = adopt(sandbox().fork(1).sandboxes().getFirst().id());
    run("echo I am the phone > /etc/model");
    Service adbd =
        sandbox()
            .services()
            .wire(
                ServiceRequest.named("adbd")
                    .port(5555)
                    .cmd("/usr/lib/android-sdk/platform-tools/adbd")
                    .build())
            .named("adbd");
    assertThat(adbd.state()).as(adbd.detail()).isEqualTo(Service.State.RUNNING);
    cubby.run("device", "add", "phone", sandbox().ports().expose(5555).address()).succeeded();
    try {
      assertThat(cubby.run("device", "attach", user).succeeded().stdout())
          .startsWith("adb is connected");
      assertThat(runIn(user, "adb shell cat /etc/model")).isEqualTo("I am the phone\n");
      assertThat(refusal(() -> sandbox().attachDevice(new LeaseRequest("phone", null))).message())
          .contains(user);
      assertThat(sandbox().exec("getent hosts phone.device.cubby.internal").exitCode())
          .isPositive();

      cubby.run("device", "release", user).succeeded();
      patiently().until(() -> sandbox(user).exec("adb shell true").exitCode() != 0);
      sandbox(user).attachDevice(new LeaseRequest(null, "Android"));
      assertThat(runIn(user, "adb shell cat /etc/model")).isEqualTo("I am the phone\n");
      sandbox(user).stop();
      assertThat(cubby.client().devices().list())
          .singleElement()
          .extracting(Device::leasedBy)
          .isNull();
    } finally {
      cubby.run("device", "rm", "phone").succeeded();
    }
  }
}
