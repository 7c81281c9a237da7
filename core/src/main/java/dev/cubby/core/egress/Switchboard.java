package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * What one sandbox reaches beyond the rules for all: its services, devices and private endpoints.
 */
public interface Switchboard {

  /** Where one name leads. Connections end once it is no longer equal to what they began with. */
  sealed interface Line {
    /** The only port that it answers on. */
    int port();
  }

  /**
   * To a port of a sandbox, which {@link #dial} reaches.
   *
   * @param direct whether that is the same port of the same sandbox, so that loopback will do
   * @param target tells one destination from another
   */
  record Inside(int port, boolean direct, String target) implements Line {}

  /** To an {@code http}, {@code https} or {@code tcp} URL, under the rules for any connection. */
  record External(int port, URI url) implements Line {}

  /** To a {@code host:port} that the owner vouches for. */
  record Lent(int port, Address address) implements Line {}

  /** An open connection. {@code onTraffic} is to be told whenever bytes pass. */
  record Call(SocketChannel channel, Runnable onTraffic) {}

  Optional<Line> line(SandboxId sandbox, String name);

  /**
   * Connects an {@link Inside} line, waking and waiting as needed.
   *
   * @throws CubbyException saying why nothing answers
   */
  Call dial(SandboxId sandbox, String name);

  /** The private addresses that the sandbox's environment allows. */
  List<Address> endpoints(SandboxId sandbox);

  /** Verifies the servers of external URLs. */
  SSLContext tls();
}
