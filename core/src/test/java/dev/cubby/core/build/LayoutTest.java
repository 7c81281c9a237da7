package dev.cubby.core.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.CubbyException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  @Test
  void twoWaysToWriteThePathsGiveOneLayout() {
    assertThat(Layout.of("/w/./app/", List.of(" ./dist/ ", "/w/app/bin", "dist/x", ""), List.of()))
        .isEqualTo(Layout.of("/w/app", List.of("bin", "dist"), List.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {".", "/", "/w", "/w/", "/wx/y", "..", "a/../..", "/etc", "~/x", "d/*"})
  void anOutputThatIsNoPathBelowTheFolderIsRefused(String out) {
    assertThatThrownBy(() -> Layout.of("/w", List.of(out), List.of()))
        .isInstanceOf(CubbyException.class)
        .hasMessageContaining(out);
  }

  @ParameterizedTest
  @CsvSource({
    "*.log, **/*.log",
    "tmp/, **/tmp/",
    "/tmp, tmp",
    "./tmp, tmp",
    "docs/api, docs/api",
    "docs/**, docs/",
    "/w/docs, docs",
    "**/gen/**, **/gen/"
  })
  void patternsReadAsInGitignore(String typed, String forTheGuest) {
    assertThat(Layout.of("/w", List.of(), List.of(typed)).leftOut()).endsWith(forTheGuest);
  }

  @Test
  void onlyAUsualExclusionCanBeTakenBackAndAnOutputIsNoPattern() {
    assertThat(Layout.of("/w", List.of("[id]"), List.of("!node_modules/")).leftOut())
        .containsExactly("**/.git", "**/__pycache__", "**/.venv", "\\[id]");
    assertThatThrownBy(() -> Layout.of("/w", List.of(), List.of("*.log", "!keep.log")))
        .hasMessageContaining("can only bring back");
  }
}
