package dev.cubby.server;

import dev.cubby.core.Core;
import dev.cubby.core.call.Carriers;
import dev.cubby.core.egress.EgressGateway;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.core.step.StoredEgressLedger;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Problem;
import dev.cubby.server.dashboard.DashboardFront;
import dev.cubby.server.e2b.E2bFront;
import dev.cubby.server.http.WebServer;
import dev.cubby.server.link.LinkFront;
import dev.cubby.server.mcp.McpFront;
import dev.cubby.server.metrics.Metrics;
import dev.cubby.server.oauth.OAuthFront;
import dev.cubby.server.preview.PreviewFront;
import dev.cubby.server.rest.RestFront;
import dev.cubby.server.wire.Failures;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a server does to start, wherever it runs. */
final class Serving {
  private Serving() {}

  /** Something that starts a server. */
  interface Start {
    void run() throws IOException;
  }

  /** Ends the process with the reason if the server cannot start. */
  static void startOrExit(Start start) throws IOException {
    System.setProperty("logback.configurationFile", "dev/cubby/server/logback.xml");
    var _ = Carriers.watch();
    try {
      start.run();
    } catch (RuntimeException e) {
      Problem problem = Failures.describe(e);
      System.err.println(problem.message() + " " + problem.next());
      System.exit(problem.code().exitCode());
    }
  }

  /** Opens the gateway, begins the duties, and listens. */
  static WebServer open(
      Core core,
      Store store,
      SocketAddress gateway,
      List<String> mirrors,
      @Nullable TlsIdentity tls) {
    EgressGateway.open(
        gateway,
        core.settings(),
        mirrors,
        new StoredEgressLedger(store),
        core.switchboard(),
        core.customs());
    core.start();
    Metrics metrics = new Metrics(core);
    WebServer web = new WebServer(core.settings(), tls);
    core.previews().ports().use(web.claim(core.previews().ports().wanted()));
    web.observe(metrics::record);
    web.start(
        new PreviewFront(core, web.webSockets()),
        List.of(
            new E2bFront(core),
            new McpFront(core),
            new LinkFront(core),
            new OAuthFront(core.oauth()),
            new RestFront(core, web.webSockets(), metrics),
            new DashboardFront()));
    return web;
  }
}
