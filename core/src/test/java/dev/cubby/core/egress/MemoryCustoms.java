package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import java.util.List;
import javax.net.ssl.SSLContext;

/** The same rules and secrets for every sandbox. */
final class MemoryCustoms implements Customs {
  volatile Egress rules = new Egress(EgressRules.OPEN, EgressRules.OPEN);

  @Override
  public Fence fence(SandboxId sandbox) {
    return new Fence(rules);
  }

  @Override
  public List<Binding> bindings(SandboxId sandbox) {
    return List.of();
  }

  @Override
  public SSLContext posingAs(String name) {
    throw new AssertionError("No secret is bound to " + name);
  }
}
