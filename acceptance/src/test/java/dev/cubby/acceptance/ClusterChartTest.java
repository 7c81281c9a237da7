package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The chart's other values. */
@Tag("cluster")
class ClusterChartTest {
  @Test
  void theIngressHasEachHostAndPodsGetTheirRuntimeClass() {
    String runtimeClass =
        "{\"apiVersion\": \"node.k8s.io/v1\", \"kind\": \"RuntimeClass\", \"metadata\": {\"name\":"
            + " \"chosen\"}, \"handler\": \"runc\"}";
    Map<String, Object> values =
        Map.of(
            "publicUrl",
            "https://cubby.example.test",
            "previewDomain",
            "Preview.example.test",
            "ingress",
            Map.of("enabled", true, "tlsSecret", "tls"),
            "sandboxes",
            Map.of("runtimeClass", "chosen"));
    try (ChartInstallation cubby =
        ChartInstallation.install(Map.of("pool.size", "0", "idle.park", "3s"), values)) {
      assertThat(cubby.kubectl("get", "ingress/cubby", "-o", "jsonpath={.spec.rules[*].host}"))
          .isEqualTo("*.preview.example.test cubby.example.test");
      assertThat(
              SandboxFixture.refusal(() -> cubby.client().start(StartRequest.builder().build()))
                  .message())
          .contains("RuntimeClass \"chosen\" not found");

      Outcome.of(new ProcessBuilder("kubectl", "apply", "-f", "-"), runtimeClass).succeeded();
      SandboxClient sandbox =
          cubby
              .client()
              .sandbox(
                  cubby
                      .client()
                      .start(StartRequest.builder().waitUpTo(SandboxFixture.PATIENCE).build())
                      .id());

      assertThat(cubby.podOf(sandbox.status().id()).at("/spec/runtimeClassName").asString())
          .isEqualTo("chosen");
      assertThat(
              sandbox
                  .services()
                  .wire(ServiceRequest.named("web").port(80).web(true).build())
                  .webUrl())
          .matches("https://\\w+\\.preview\\.example\\.test/");
      assertThat(ClusterFixture.awaitStatus(sandbox, SandboxStatus.PARKED).statusReason())
          .contains("idle for 3");
    } finally {
      Outcome.of("kubectl", "delete", "runtimeclass/chosen", "--ignore-not-found").succeeded();
    }
  }

  @Test
  void aDatabaseKeepsToItsFirstBucket() {
    try (ChartInstallation cubby = ChartInstallation.install(Map.of("pool.size", "0"), Map.of())) {
      String other = System.getenv("TEST_S3_BUCKET") + "/other";

      cubby.kubectl("set", "env", "deployment/cubby", "CUBBY_BLOBS_BUCKET=" + other);

      SandboxFixture.patiently()
          .pollInterval(Duration.ofSeconds(2))
          .ignoreExceptions()
          .untilAsserted(() ->
              assertThat(cubby.kubectl("logs", "-l", "pod-template-hash", "--ignore-errors"))
                  .contains("not the bucket that this database was set up with"));
    }
  }

  @Test
  void aMissingOrMistypedValueIsNamed() {
    assertThat(refusal("s3.bucket=bucket")).contains("Set postgres.url");
    assertThat(refusal("s3.bucket=bucket,postgres.url=x,s3.endPoint=x")).contains("endPoint");
  }

  private static String refusal(String values) {
    String chart = Launcher.CHECKOUT.resolve("chart").toString();
    Outcome refused =
        Outcome.of("helm", "template", "cubby", chart, "--set", "image.repository=x," + values);
    assertThat(refused.exitCode()).isNotZero();
    return refused.stderr();
  }
}
