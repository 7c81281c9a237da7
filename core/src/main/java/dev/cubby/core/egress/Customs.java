package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import java.util.List;
import javax.net.ssl.SSLContext;

/**
 * What applies to one sandbox's way out. It is asked again for each lookup, connection and request.
 */
public interface Customs {
  Fence fence(SandboxId sandbox);

  /** The host-bound secrets that the sandbox has been given. */
  List<Binding> bindings(SandboxId sandbox);

  /** Serves TLS under this name, with a certificate that sandboxes trust. */
  SSLContext posingAs(String name);
}
