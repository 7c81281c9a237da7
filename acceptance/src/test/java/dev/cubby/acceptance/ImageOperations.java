package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.nio.file.Path;
import java.util.List;

/** Calls each operation on images. Its archives hold only ASCII, so they can travel as text. */
final class ImageOperations {
  private ImageOperations() {}

  static void callAll(OpenApiTest api, Path scratch) throws Exception {
    TestImage image = TestImage.of(new TestImage.Tar().file("only", "text").bytes());
    try (TestRegistry registry = TestRegistry.open(scratch)) {
      registry.push("described", image, TestImage.OCI);
      String name = registry.host() + "/described:v1";
      String request = "{\"name\": \"%s\", \"waitSec\": 0}".formatted(name);
      api.parameters.put("{pullId}", api.call("pullImage", "", request).get("id").asString());
      assertThat(api.call("awaitPull", "?waitSec=120", "").has("image")).isTrue();
      api.call("listImages", "", "");
      assertThat(api.call("deleteImage", "?dryRun&name=" + name, "").has("wouldLose")).isTrue();
      api.call("deleteImage", "?name=" + name, "");
    }

    api.call("loadImages", "?name=described", new String(image.dockerArchive(), US_ASCII));
    SandboxClient sandbox = api.sandbox(api.start(StartRequest.builder().image("described")));
    sandbox.save("exported");
    api.parameters.put("{snapshot}", "exported");
    String archive = api.call("exportSnapshot", "", "").asString();
    api.parameters.put("{snapshot}", "imported");
    api.call("importSnapshot", "", archive);
    List.of("exported", "imported").forEach(api.cubby.client().snapshots()::delete);
    api.cubby.client().images().delete("described");
  }
}
