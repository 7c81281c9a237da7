package dev.cubby.core.egress;

import dev.cubby.core.egress.Switchboard.Line;
import dev.cubby.core.id.SandboxId;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** The switchboard of sandboxes that have no service, device or environment. */
final class NoServices implements Switchboard {
  @Override
  public Optional<Line> line(SandboxId sandbox, String name) {
    return Optional.empty();
  }

  @Override
  public Call dial(SandboxId sandbox, String name) {
    throw new AssertionError("There is no line to dial.");
  }

  @Override
  public List<Address> endpoints(SandboxId sandbox) {
    return List.of();
  }

  @Override
  public SSLContext tls() {
    throw new AssertionError("There is no external URL.");
  }
}
