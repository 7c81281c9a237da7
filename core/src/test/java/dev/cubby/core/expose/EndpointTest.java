package dev.cubby.core.expose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Decisions only: nothing here listens. */
class EndpointTest {
  private static final Settings DEFAULTS = new Settings(Map.of());
  private static final Settings OPEN = new Settings(Map.of("expose.beyond-loopback", "yes"));

  @ParameterizedTest
  @CsvSource({
    ",127.0.0.1",
    "' LocalHost ',127.0.0.1",
    "127.0.0.2,127.0.0.2",
    "[::1],::1",
    "0:0:0:0:0:0:0:1,::1",
    "::ffff:127.0.0.1,127.0.0.1"
  })
  void loopbackIsAllowedAndHasOneSpelling(String typed, String host) {
    Endpoint endpoint = Endpoint.of(typed, null);
    endpoint.requireAllowed(DEFAULTS);
    assertThat(endpoint).isEqualTo(new Endpoint(host, 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"})
  void anyOtherAddressNeedsTheOwnersSetting(String host) {
    Endpoint endpoint = Endpoint.of(host, 8080);
    assertThatThrownBy(() -> endpoint.requireAllowed(DEFAULTS))
        .isInstanceOfSatisfying(
            CubbyException.class,
            refusal -> assertThat(refusal.next()).contains("expose.beyond-loopback"));
    assertThatCode(() -> endpoint.requireAllowed(OPEN)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "example.test",
        "8080",
        "127.0.0.1:8080",
        "http://127.0.0.1",
        "127.0.0.256",
        "[::1"
      })
  void aHostIsAnAddressAndNothingElse(String host) {
    assertThatThrownBy(() -> Endpoint.of(host, null))
        .hasMessageContaining("it takes an IP address");
  }

  @Test
  void privilegedImpossibleAndCubbysOwnPortsAreRefused() {
    assertThatThrownBy(() -> Endpoint.of(null, 80)).hasMessageContaining("privileged");
    assertThatThrownBy(() -> Endpoint.of(null, 65_536)).hasMessageContaining("cannot be 65536");
    assertThatThrownBy(() -> Endpoint.of("127.0.0.2", 7700).requireAllowed(OPEN))
        .hasMessageContaining("Cubby's own");
  }
}
