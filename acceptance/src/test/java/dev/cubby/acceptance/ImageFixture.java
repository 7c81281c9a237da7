package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.ImageClient;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.StartRequest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** For tests that bring images to the shared installation. Their names are removed afterwards. */
abstract class ImageFixture extends SandboxFixture {
  @AfterEach
  void removeImages() {
    names().forEach(images()::delete);
  }

  ImageClient images() {
    return cubby.client().images();
  }

  /** Those that were pulled or loaded. */
  List<String> names() {
    return images().list().images().stream()
        .filter(image -> !image.builtIn())
        .map(ImageInfo::name)
        .toList();
  }

  /** Moves to a new sandbox of a {@link TestImage}, and returns the image's mark. */
  String markOf(String image) {
    id = start(StartRequest.builder().image(image).waitUpTo(PATIENCE));
    return run("test ! -e /etc/gone && cat /etc/mark");
  }

  /** The images on the machine, by the digits of their digests, once none is half made. */
  static List<String> unpacked(TestInstallation cubby) {
    Path folder = cubby.installation().workerData().resolve("images");
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(folder.resolve("drafts")).isEmptyDirectory());
    return List.of(folder.toFile().list((_, name) -> name.matches("[0-9a-f]{64}")));
  }
}
