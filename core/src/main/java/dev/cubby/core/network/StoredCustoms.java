package dev.cubby.core.network;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Binding;
import dev.cubby.core.egress.Customs;
import dev.cubby.core.egress.Fence;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.vault.Vault;
import dev.cubby.sdk.Egress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;

/** Tells the gateway each sandbox's rules and host-bound secrets, as they are now. */
public final class StoredCustoms implements Customs {
  private static final int MAX_REMEMBERED = 256;

  private final Context context;
  private final OwnAuthority authority;

  /**
   * Reading rules costs far more than fetching them, and each open connection asks every second.
   */
  private final Map<Egress, Fence> fences = new ConcurrentHashMap<>();

  public StoredCustoms(Context context, OwnAuthority authority) {
    this.context = context;
    this.authority = authority;
  }

  @Override
  public Fence fence(SandboxId sandbox) {
    if (fences.size() > MAX_REMEMBERED) {
      fences.clear();
    }
    return fences.computeIfAbsent(
        context.store().read(db -> Provisions.egressOf(db, sandbox)), Fence::new);
  }

  @Override
  public List<Binding> bindings(SandboxId sandbox) {
    return context.vault().heldBy(sandbox).stream()
        .filter(Vault.Held::isBound)
        .map(held -> new Binding(held.placeholder(), held.value(), held.hosts()))
        .toList();
  }

  @Override
  public SSLContext posingAs(String name) {
    return authority.serving(name, context.now());
  }
}
