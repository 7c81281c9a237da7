package dev.cubby.core.oci;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceTest {
  @ParameterizedTest
  @CsvSource({
    "python, docker.io, library/python, python:latest",
    "' Python:3.13-RC ', docker.io, library/python, python:3.13-RC",
    "index.docker.io/library/python:3, docker.io, library/python, python:3",
    "docker://owner/app, docker.io, owner/app, owner/app:latest",
    "library/a/b, docker.io, library/a/b, library/a/b:latest",
    "docker.io/a.b/c, docker.io, a.b/c, docker.io/a.b/c:latest",
    "GHCR.io/Owner/my__app:v1, ghcr.io, owner/my__app, ghcr.io/owner/my__app:v1",
    "localhost/app, localhost, app, localhost/app:latest",
    "localhost:5000, docker.io, library/localhost, localhost:5000",
    "[::1]:5000/app:1, [::1]:5000, app, [::1]:5000/app:1"
  })
  void readsNamesAsDockerDoes(String typed, String registry, String repository, String shown) {
    Reference reference = Reference.of(typed);
    assertThat(reference.registry()).isEqualTo(registry);
    assertThat(reference.repository()).isEqualTo(repository);
    assertThat(reference).hasToString(shown).isEqualTo(Reference.of(shown));
  }

  @Test
  void aDigestBeatsATag() {
    String digest = "sha256:" + "a".repeat(64);
    assertThat(Reference.of("app:1@" + digest)).hasToString("app@" + digest);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a b",
        "a/../b",
        "../b",
        "a//b",
        "app:",
        "app:1?x",
        "app@sha256:abc",
        "https://ghcr.io/app",
        "user@host.example/app",
        "app\r\nHost: x"
      })
  void refusesWhatCouldChangeARequest(String typed) {
    assertThat(Reference.parse(typed)).isEmpty();
  }
}
