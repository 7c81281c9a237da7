package dev.cubby.worker.oci;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RunscCheckTest {
  @Test
  void anOldReleaseIsNamedWithTheOneToInstall() {
    Obstacle obstacle =
        RunscCheck.judge("runsc version 0.0~20221219.0\nspec: 1.0.2-dev").orElseThrow();
    assertThat(obstacle.why()).contains("20221219", "too old");
    assertThat(obstacle.remedy()).contains("20240729");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0~20240729.0", "release-20250127.0", "VERSION_MISSING"})
  void aLaterReleaseOrABuildFromSourceWillDo(String version) {
    assertThat(RunscCheck.judge("runsc version %s\nspec: 1.2.0".formatted(version))).isEmpty();
  }
}
