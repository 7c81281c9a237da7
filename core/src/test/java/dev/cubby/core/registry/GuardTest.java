package dev.cubby.core.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.egress.Outbound;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A guard only decides. Every host here is a literal, so nothing is looked up or dialled. */
class GuardTest {
  private static final URI PUBLIC = URI.create("https://11.22.33.44/v2/");
  private static final URI PRIVATE = URI.create("https://10.1.2.3:5000/v2/");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "10.1.2.3",
        "169.254.169.254",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "0.0.0.0"
      })
  void refusesWhatASandboxCouldNotReach(String host) {
    assertThatThrownBy(() -> guard(Map.of()).admit(URI.create("https://" + host)))
        .hasMessageContaining("Cubby does not pull through " + host + ":443: that is ");
  }

  @Test
  void aListedRegistryOpensOnlyItsOwnPortAndScheme() throws IOException {
    Guard guard = guard(Map.of(), "10.1.2.3:5000", "HTTP://10.9.9.9/");

    assertThat(guard.admit(PRIVATE)).isInstanceOf(Outbound.Direct.class);
    assertThat(guard.admit(URI.create("http://10.9.9.9/v2/"))).isInstanceOf(Outbound.Direct.class);
    assertThatThrownBy(() -> guard.admit(URI.create("http://10.1.2.3:5000/")))
        .hasMessageContaining("plain HTTP");
    assertThatThrownBy(() -> guard.admit(URI.create("http://10.9.9.9:2375/")))
        .hasMessageContaining("a private address");
    assertThatThrownBy(() -> guard.admit(URI.create("http://11.22.33.44/")))
        .hasMessageContaining("plain HTTP");
  }

  @Test
  void theOwnersPublicRegistryCannotLeadInside() throws IOException {
    Guard guard = guard(Map.of());
    guard.vouchFor(PUBLIC);

    assertThat(guard.admit(PUBLIC)).isInstanceOf(Outbound.Direct.class);
    assertThatThrownBy(() -> guard.admit(PRIVATE)).hasMessageContaining("a private address");
  }

  @Test
  void theOwnersPrivateRegistryMayHaveItsStorageBesideIt() throws IOException {
    Guard guard = guard(Map.of());
    guard.vouchFor(PRIVATE);

    assertThat(guard.admit(URI.create("https://10.1.2.4/"))).isInstanceOf(Outbound.Direct.class);
    assertThatThrownBy(() -> guard.admit(URI.create("http://10.1.2.4/")))
        .hasMessageContaining("plain HTTP");
  }

  @Test
  void followsTheSettingsOfEgress() throws IOException {
    Guard guard =
        guard(
            Map.of("egress.proxy", "http://10.0.0.1:3128", "egress.allow-private", "10.1.0.0/16"));

    assertThat(guard.admit(PUBLIC)).isEqualTo(new Outbound.Proxied("10.0.0.1", 3128));
    assertThat(guard.admit(PRIVATE)).isInstanceOf(Outbound.Direct.class);
  }

  private static Guard guard(Map<String, String> settings, String... listed) {
    return new Guard(
        new Outbound(new Settings(settings), List.of()),
        Stream.of(listed).map(typed -> Address.of(Settings.IMAGE_REGISTRIES, typed)).toList());
  }
}
