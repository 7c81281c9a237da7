package dev.cubby.worker.network;

import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Makes the network namespace around a virtual machine. Its one link leads to the machine, and all
 * that comes from there goes to the monitor or is refused, whatever the machine's root does.
 */
public final class TapNetwork {
  private static final Duration DEADLINE = Duration.ofSeconds(20);

  private static final String RULES =
      """
      table ip cubby {
        chain to_monitor {
          type nat hook prerouting priority -100;
          ip daddr 192.0.0.1 return
          meta l4proto tcp dnat to 127.0.0.1:1
          udp dport 53 dnat to 127.0.0.1:1
        }
        chain refuse_the_rest {
          type filter hook prerouting priority 0;
          ct status dnat accept
          ip daddr 192.0.0.1 meta l4proto tcp accept
          reject
        }
      }
      """;

  private TapNetwork() {}

  /** As {@link SandboxNetwork#create}, with a link that the host's user {@code qemu} may take. */
  public static Descriptor create(int qemu) throws IOException {
    String links =
        """
        link set lo up
        tuntap add dev tap0 mode tap user %d
        address add 192.0.0.1/30 dev tap0
        link set tap0 up
        """
            .formatted(qemu);
    return Namespaces.network(() -> {
      SandboxNetwork.prepare();
      Kernel.write(Kernel.sysctlFile("net.ipv4.conf.default.route_localnet"), 1);
      Program.IP.run(List.of("-batch", "-"), links, DEADLINE);
      Program.NFT.run(List.of("-f", "-"), RULES, DEADLINE);
    });
  }
}
