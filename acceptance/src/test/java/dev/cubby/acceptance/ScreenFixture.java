package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/**
 * Gives each test a sandbox of the default image, which the shared installation prepares on first
 * use.
 */
abstract class ScreenFixture extends SandboxFixture {
  private static final Duration BUILD = Duration.ofMinutes(10);

  @Override
  String start(StartRequest.Builder request) {
    return adopt(ready(cubby, request));
  }

  static String ready(TestInstallation cubby, StartRequest.Builder request) {
    if (request.build().profile() == null) {
      request.image("default").memoryMiB(1024L);
    }
    Sandbox started = cubby.client().start(request.waitUpTo(BUILD).build());
    assertThat(started.status()).as(started.statusReason()).isEqualTo(SandboxStatus.READY);
    return started.id();
  }

  void write(String path, String content) {
    sandbox().files().write(path, content.getBytes(UTF_8));
  }

  byte[] content(Artifact artifact) throws IOException {
    try (InputStream content = cubby.client().artifacts().open(artifact.id())) {
      return content.readAllBytes();
    }
  }

  /** The output of a module that must succeed. */
  String module(String code) {
    Execution execution = sandbox().run(code);
    assertThat(execution.state()).as("%s", execution).isEqualTo(Execution.State.SUCCEEDED);
    return execution.stdout().strip();
  }
}
