package dev.cubby.cli.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.cli.host.HostIds.Range;
import dev.cubby.core.settings.Installation;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostIdsTest {
  private static final List<Range> ALL = List.of(new Range(0, 0xFFFF_FFFFL));
  private static final int STRIDE = 131_072;

  @Test
  void thePickIsAboveWhatUseraddHandsOut() {
    assertThat(new HostIds(ALL, List.of()).pick())
        .isGreaterThan(600_100_000)
        .matches(HostIds::isPlausible);
  }

  @Test
  void thePickAvoidsSubordinateRangesAndAnAccountOnTheServersId() {
    List<Range> taken =
        List.of(
            new Range(100_000, 65_536),
            new Range(2 * STRIDE + Installation.serverId(0), 1),
            new Range(4 * STRIDE, 1L << 31));

    assertThat(new HostIds(ALL, taken).pick()).isEqualTo(3 * STRIDE);
  }

  @Test
  void aContainerWithTooFewIdsIsToldSo() {
    assertThatThrownBy(new HostIds(List.of(new Range(0, 65_536)), List.of())::pick)
        .hasMessageContaining("65537 user ids");
  }
}
