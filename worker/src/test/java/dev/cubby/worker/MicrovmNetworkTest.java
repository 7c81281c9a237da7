package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("vm")
final class MicrovmNetworkTest extends NetworkTest {
  @Override
  Isolation isolation() {
    return Isolation.MICROVM;
  }

  /** The refusal comes from outside the machine, so a sender learns of it when it reads. */
  @Test
  @Override
  void otherTrafficFailsAtOnce() {
    assertThat(shell.attempt("exec 3<>/dev/udp/198.18.0.7/443; echo x >&3; cat <&3").output())
        .contains("Connection refused");
    assertThat(shell.attempt(": < /dev/tcp/2001:db8::1/443").output()).contains("unreachable");
  }

  @Test
  void rootChangesItsAddressAndRoutesAndStillMeetsTheGateway() throws Exception {
    String script =
        """
        ip address add 198.51.100.9/24 dev eth0
        ip route replace default via 192.0.0.1 src 192.0.0.2 mtu 1200
        read -r word < /dev/tcp/203.0.113.5/22
        """;

    assertThat(greetingAfter(script)).endsWith(" tcp 203.0.113.5 22 -");
    assertThat(shell.attempt(": < /dev/tcp/192.0.0.1/22").output()).contains("Connection refused");
  }
}
