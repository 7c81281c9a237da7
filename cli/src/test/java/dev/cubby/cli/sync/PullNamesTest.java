package dev.cubby.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that has been taken over can send any name, not only those that a guest could. */
class PullNamesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "..",
        "../root-2/a",
        "a/../../b",
        "/etc/passwd",
        "/root/a",
        "a//b",
        "./a",
        "a\0b",
        "caf\uFFFD"
      })
  void noNameLeadsOutOrHasTwoSpellings(String name) {
    assertThat(Pull.isLocalName(Path.of("/root"), name)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".git/config",
        "a/.GIT/hooks/x",
        ".git. /config",
        "GIT~1/config",
        ".g\u200Cit/config",
        "a/.git",
        ".git::$INDEX_ALLOCATION/x"
      })
  void gitsFolderIsKnownInEverySpelling(String name) {
    assertThat(Selection.isInGit(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {".gitignore", ".github/ci.yml", "a.git/b", "-rf", "a\nb", "..a"})
  void oddNamesAreFine(String name) {
    assertThat(Pull.isLocalName(Path.of("/root"), name) && !Selection.isInGit(name)).isTrue();
  }

  @Test
  void aLinkMayLeadUpToTheRootAndOnlyAtItsStart() {
    assertThat(List.of("x", ".", "./x/", "../x", "../..", "../../x/y", "..x/y.."))
        .allMatch(link -> Pull.staysInside("a/b/link", link));
    assertThat(
            List.of(
                "/etc",
                "../../..",
                "../../../x",
                "x/../y",
                "x/..",
                "..//../..",
                "C:x",
                "..\\..\\.."))
        .noneMatch(link -> Pull.staysInside("a/b/link", link));
  }
}
