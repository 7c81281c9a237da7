package dev.cubby.worker.network;

import dev.cubby.core.settings.Installation;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Makes a sandbox's network namespace. It is complete before any process enters it, and belongs to
 * the host's user namespace, so that no capability in the sandbox can change it.
 */
public final class SandboxNetwork {
  /** Any address that is not local would do, as the rules send all DNS to the guest. */
  public static final String NAME_SERVER = "198.18.0.1";

  /** Reserved for use within one host (RFC 7335), so it hides no real destination. */
  private static final String ADDRESS = "192.0.0.2";

  private static final Duration DEADLINE = Duration.ofSeconds(20);

  /**
   * A packet needs a route before the rules see it, and browsers take a machine with only loopback
   * to be offline. Both ends of the pair stay inside, so it leads nowhere. The far end is too
   * narrow for IPv6, which spares the kernel its tables for it.
   */
  private static final String LINKS =
      """
      link set lo up
      link add eth0 numtxqueues 1 numrxqueues 1 type veth \
      peer name void numtxqueues 1 numrxqueues 1 mtu 68
      address add %s/32 dev eth0
      link set void up
      link set eth0 up
      route add default dev eth0
      """
          .formatted(ADDRESS);

  private static final String RULES =
      """
      table ip cubby {
        chain to_guest {
          type nat hook output priority -100;
          ip daddr 127.0.0.0/8 return
          ip daddr %1$s return
          meta l4proto tcp redirect to :1
          udp dport 53 redirect to :1
        }
        chain refuse_the_rest {
          type filter hook output priority 0;
          ip daddr 127.0.0.0/8 accept
          ip daddr %1$s accept
          reject
        }
      }
      """
          .formatted(ADDRESS);

  private SandboxNetwork() {}

  /** A new namespace, which lasts while the result is open or a process is in it. */
  public static Descriptor create(int firstHostId) throws IOException {
    return Namespaces.network(() -> configure(firstHostId));
  }

  /** Sets what every sandbox's network has, before its links are made. */
  static void prepare() throws IOException {
    Kernel.write(Kernel.sysctlFile("net.ipv4.ip_unprivileged_port_start"), 0);
    // No packet leaves the machine. A host's default, such as BBR, would pace them for nothing.
    Kernel.write(Kernel.sysctlFile("net.ipv4.tcp_congestion_control"), "reno");
    // Loopback exists already and keeps ::1. Other IPv6 has no route, and so fails at once.
    Path noIpv6 = Kernel.sysctlFile("net.ipv6.conf.default.disable_ipv6");
    if (Files.exists(noIpv6)) {
      Kernel.write(noIpv6, 1);
    }
  }

  private static void configure(int firstHostId) throws IOException {
    prepare();
    Kernel.write(
        Kernel.sysctlFile("net.ipv4.ping_group_range"),
        firstHostId + " " + (firstHostId + Installation.SANDBOX_IDS - 1));
    Program.IP.run(List.of("-batch", "-"), LINKS, DEADLINE);
    Program.NFT.run(List.of("-f", "-"), RULES, DEADLINE);
  }
}
