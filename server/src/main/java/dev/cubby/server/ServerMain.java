package dev.cubby.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.Core;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.host.SocketExaminer;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.Stores;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.UnixDomainSocketAddress;
import java.time.InstantSource;
import java.util.List;

/**
 * The server. It has no orderly shutdown: whatever matters is in the store or in a guest, so being
 * killed at any moment is its ordinary way to end.
 */
public final class ServerMain {
  private ServerMain() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    BufferedReader supervisor = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Serving.startOrExit(() -> serve(Json.MAPPER.readValue(supervisor.readLine(), Launch.class)));
    if (List.of(arguments).contains("--unwatched")) { // systemd ends it, and keeps no input open.
      Thread.currentThread().join();
    }
    supervisor.transferTo(Writer.nullWriter());
    System.exit(0);
  }

  private static void serve(Launch launch) throws IOException {
    Installation installation = launch.installation();
    Settings settings = new Settings(launch.settings());
    Store store = Stores.open(settings, installation.serverData());
    if (!store.locks().leads()) { // Each would take the other's sandboxes for lost.
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Another Cubby is using the database in store.url.",
          "Give each installation its own. To share one between servers, run Cubby on Kubernetes.");
    }

    Core core =
        new Core(
            new Core.Server(
                installation.id(),
                settings,
                InstantSource.system(),
                installation.instructionsFile(),
                installation.toolchains(),
                new SocketExaminer(installation.doctorSocket()),
                launch.sandboxEnv(),
                new ImageHost(
                    installation.serverData(),
                    Mirrors.authorities(installation.shared()),
                    launch.mirrors()),
                requireNonNull(launch.keyring())),
            store,
            Blobs.open(settings, installation.serverData()),
            WorkerClient.of(installation));
    core.keys().installOwnerKey(requireNonNull(launch.ownerKey()));
    Serving.open(
        core,
        store,
        UnixDomainSocketAddress.of(installation.gatewaySocket()),
        launch.mirrors(),
        launch.tls());
  }
}
