package dev.cubby.acceptance;

import static dev.cubby.acceptance.SoakCalls.forget;
import static dev.cubby.acceptance.SoakCalls.persist;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayInputStream;
import org.apache.commons.io.function.Uncheck;

/** The images of one of the soak's clients. It keeps each until it brings the next. */
final class SoakImages {
  private final CubbyClient cubby;
  private final TestRegistry registry;

  private record Kept(String name, String mark) {}

  private Kept kept;

  SoakImages(CubbyClient cubby, TestRegistry registry) {
    this.cubby = cubby;
    this.registry = registry;
  }

  void load(String word) {
    checkAndDelete();
    String name = word + ":v1";
    byte[] archive = Uncheck.get(() -> TestImage.busybox(word).dockerArchive(name));
    persist(() -> cubby.images().load(new ByteArrayInputStream(archive), null));
    kept = new Kept(name, word);
  }

  void pull(String word) {
    checkAndDelete();
    assertThatNoException()
        .isThrownBy(() -> registry.push(word, TestImage.busybox(word), TestImage.OCI));
    String name = "%s/%s:v1".formatted(registry.host(), word);
    persist(() -> cubby.images().pull(ImagePullRequest.of(name)), pull -> pull.image() != null);
    kept = new Kept(name, word);
  }

  void checkAndDelete() {
    if (kept != null) {
      String name = kept.name();
      SandboxClient sandbox = SoakCalls.start(cubby, StartRequest.builder().image(name).size(0.5));
      assertThat(SoakCalls.output(sandbox, "cat /etc/mark")).isEqualTo(kept.mark());
      SoakCalls.stop(sandbox);
      forget(() -> cubby.images().delete(name));
      kept = null;
    }
  }
}
