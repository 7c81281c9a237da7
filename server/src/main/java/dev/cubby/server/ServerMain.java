package dev.cubby.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.Core;
import dev.cubby.core.blob.DirectoryBlobs;
import dev.cubby.core.egress.EgressGateway;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.StoredEgressLedger;
import dev.cubby.core.store.Sqlite;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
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
import dev.cubby.worker.rpc.WorkerClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.time.InstantSource;
import java.util.List;

/**
 * The server. It has no orderly shutdown: whatever matters is in the store or in a guest, so being
 * killed at any moment is its ordinary way to end.
 */
public final class ServerMain {
  private ServerMain() {}

  public static void main(String[] arguments) throws IOException {
    System.setProperty("logback.configurationFile", "dev/cubby/server/logback.xml");
    BufferedReader supervisor = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      serve(Json.MAPPER.readValue(supervisor.readLine(), Launch.class));
    } catch (RuntimeException e) {
      Problem problem = Failures.describe(e);
      System.err.println(problem.message() + " " + problem.next());
      System.exit(problem.code().exitCode());
    }
    supervisor.transferTo(Writer.nullWriter());
    System.exit(0);
  }

  private static void serve(Launch launch) throws IOException {
    Installation installation = launch.installation();
    Settings settings = new Settings(launch.settings());
    Store store = Sqlite.open(installation.serverData().resolve("cubby.db"));

    Core core =
        new Core(
            new Core.Server(
                installation.id(),
                settings,
                InstantSource.system(),
                installation.instructionsFile(),
                installation.toolchains(),
                installation.doctorSocket(),
                launch.sandboxEnv(),
                new ImageHost(
                    installation.serverData(),
                    Mirrors.authorities(installation.shared()),
                    launch.mirrors()),
                requireNonNull(launch.keyring())),
            store,
            new DirectoryBlobs(installation.serverData().resolve("blobs"), settings),
            WorkerClient.of(installation));
    core.keys().installOwnerKey(requireNonNull(launch.ownerKey()));
    EgressGateway.open(
        installation.gatewaySocket(),
        settings,
        launch.mirrors(),
        new StoredEgressLedger(store),
        core.switchboard(),
        core.customs());
    core.start();
    Metrics metrics = new Metrics(core);
    WebServer web = new WebServer(settings, launch.tls());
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
  }
}
