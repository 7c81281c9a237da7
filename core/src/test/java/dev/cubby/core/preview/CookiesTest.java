package dev.cubby.core.preview;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CookiesTest {
  @Test
  void aControlCharacterHidesNoDomain() {
    assertThat(Cookies.towardsBrowser("a=b;\1Domain\0=example.test; Secure"))
        .isEqualTo("a=b; Secure");
  }

  @Test
  void aControlCharacterHidesNoneOfCubbysNames() {
    assertThat(Cookies.towardsBrowser("=\1cubby_pass_80=forged")).isNull();
  }
}
