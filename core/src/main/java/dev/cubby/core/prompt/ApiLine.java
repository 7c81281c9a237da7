package dev.cubby.core.prompt;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Address;
import dev.cubby.core.egress.Switchboard;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.project.LentTokens;
import dev.cubby.core.settings.Settings;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** Adds a line to Cubby's own port, for a sandbox in which a lent token is in force. */
public final class ApiLine implements Switchboard {
  public static final String NAME = "api.cubby.internal";

  static final String URL = "http://" + NAME;

  private final Context context;
  private final Switchboard others;

  public ApiLine(Context context, Switchboard others) {
    this.context = context;
    this.others = others;
  }

  @Override
  public Optional<Line> line(SandboxId sandbox, String name) {
    if (!name.equals(NAME)
        || !context.store().read(db -> LentTokens.isHeldIn(db, sandbox, context.now()))) {
      return others.line(sandbox, name);
    }
    int port = context.settings().get(Settings.PORT);
    URI own = PublicUrl.local(PublicUrl.address(context.settings().get(Settings.LISTEN)), port);
    // Not by the loopback's name, whose other address may be another program's.
    return Optional.of(new Lent(80, new Address(own.getHost(), port)));
  }

  @Override
  public Call dial(SandboxId sandbox, String name) {
    return others.dial(sandbox, name);
  }

  @Override
  public List<Address> endpoints(SandboxId sandbox) {
    return others.endpoints(sandbox);
  }

  @Override
  public SSLContext tls() {
    return others.tls();
  }
}
