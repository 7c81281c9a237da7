package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Talker;
import dev.cubby.fuzz.Target;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;

/**
 * The first line of a connection to the gateway. It names an address or a name, never both, and no
 * name that a resolver could take for an address.
 */
public final class GreetingTarget implements Target {
  private final Talker guest = new Talker();

  public GreetingTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() {
    return Bytes.each(
        "CUBBY1 t dns\n",
        "CUBBY1 t ports\r\n",
        "CUBBY1 t tcp 198.19.0.1 443 -\n",
        "CUBBY1 t tcp 0x7f.A-1.test. 80 " + ProcessId.PREFIX + "_" + "0".repeat(20) + "\n");
  }

  @Override
  public boolean run(byte[] input) throws Exception {
    Greeting greeting;
    try (SocketChannel channel = guest.saying(input)) {
      greeting = Greeting.read(channel, () -> {});
    } catch (IOException _) {
      return false;
    } finally {
      guest.heard();
    }
    if (greeting instanceof Greeting.Tcp tcp) {
      assertThat(tcp.port()).isBetween(1, 65_535);
      assertThat(tcp.name() == null).isNotEqualTo(tcp.address() == null);
      if (tcp.name() != null) {
        assertThat(tcp.name())
            .matches("[a-z0-9_.-]{1,253}")
            .doesNotMatch("((\\d+|0x[0-9a-f]+)(\\.|$)){1,4}");
      }
    }
    return true;
  }
}
