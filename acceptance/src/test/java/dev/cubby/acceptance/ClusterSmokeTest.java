package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The chart, from end to end, on an image so small that this is quick. */
@Tag("cluster")
class ClusterSmokeTest {
  @Test
  void aSandboxRunsIsPreviewedForkedAndWokenThroughEitherReplica() throws IOException {
    try (ChartInstallation cubby = ChartInstallation.install(Map.of(), Map.of())) {
      CubbyClient one = cubby.replicas().getFirst().client();
      CubbyClient other = cubby.replicas().getLast().client();
      one.images()
          .load(new ByteArrayInputStream(TestImage.busybox("smoke").ociArchive("smoke:v1")), null);
      Sandbox started = other.start(StartRequest.builder().image("smoke:v1").size(0.5).build());
      assertThat(started.limitations()).map(Sandbox.Limitation::name).contains("no_freezing");
      SandboxClient sandbox = one.sandbox(started.id());

      run(sandbox, "echo hello > index.html");
      String preview =
          sandbox
              .services()
              .wire(ServiceRequest.named("web").port(80).cmd("busybox httpd -f").web(true).build())
              .webUrl();
      assertThat(new Visitor(preview).get("/").body()).isEqualTo("hello\n");
      assertThat(run(sandbox, "busybox wget -qO- http://web/")).isEqualTo("hello\n");

      String fork = sandbox.fork(1).sandboxes().getFirst().id();
      assertThat(run(other.sandbox(fork), "cat index.html")).isEqualTo("hello\n");
      run(sandbox, "echo again > index.html");
      other.sandbox(started.id()).park();
      assertThat(new Visitor(preview).get("/").body()).isEqualTo("again\n");

      assertThat(cubby.run("doctor").succeeded().stdout()).contains("OK       network policy");
    }
  }

  private static String run(SandboxClient sandbox, String cmd) {
    return SandboxFixture.succeeded(sandbox.exec(ExecRequest.shell(cmd).build())).stdout();
  }
}
