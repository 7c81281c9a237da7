package dev.cubby.acceptance;

import static dev.cubby.acceptance.SoakCalls.forget;
import static dev.cubby.acceptance.SoakCalls.once;
import static dev.cubby.acceptance.SoakCalls.persist;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayInputStream;
import org.apache.commons.io.function.Uncheck;

/** The images of one of the soak's clients. It keeps each until it brings the next. */
final class SoakImages {
  private final CubbyClient cubby;
  private final TestRegistry registry;
  private Latest latest;

  private record Latest(String name, String mark, boolean acknowledged) {}

  SoakImages(CubbyClient cubby, TestRegistry registry) {
    this.cubby = cubby;
    this.registry = registry;
  }

  void load(String word) {
    checkAndDelete();
    String name = word + ":v1";
    byte[] archive = Uncheck.get(() -> TestImage.busybox(word).dockerArchive(name));
    latest =
        new Latest(
            name,
            word,
            once(() -> cubby.images().load(new ByteArrayInputStream(archive), null)).isPresent());
  }

  /** Sent once, since kills can come faster than many pulls at once end. */
  void pull(String word) {
    checkAndDelete();
    ImagePullRequest request = push(word);
    latest =
        new Latest(
            request.name(),
            word,
            once(() -> cubby.images().pull(request)).map(ImagePull::image).isPresent());
  }

  /** Once the faults are over, no pull that they cut short may stand in a new one's way. */
  void finish(String word) {
    checkAndDelete();
    ImagePullRequest request = push(word);
    persist(() -> cubby.images().pull(request), pull -> pull.image() != null);
    latest = new Latest(request.name(), word, true);
    checkAndDelete();
  }

  private ImagePullRequest push(String word) {
    assertThatNoException()
        .isThrownBy(() -> registry.push(word, TestImage.busybox(word), TestImage.OCI));
    return ImagePullRequest.of("%s/%s:v1".formatted(registry.host(), word));
  }

  private void checkAndDelete() {
    if (latest == null) {
      return;
    }
    String name = latest.name();
    if (latest.acknowledged()) {
      SandboxClient sandbox = SoakCalls.start(cubby, StartRequest.builder().image(name).size(0.5));
      assertThat(SoakCalls.output(sandbox, "cat /etc/mark")).isEqualTo(latest.mark());
      SoakCalls.stop(sandbox);
    }
    forget(() -> cubby.images().delete(name));
    latest = null;
  }
}
