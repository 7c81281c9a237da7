package dev.cubby.server.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.Core;
import dev.cubby.core.blob.DirectoryBlobs;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sqlite;
import dev.cubby.server.http.WebServer;
import dev.cubby.server.preview.PreviewFront;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/**
 * What {@code scripts/test-conformance} tests: Cubby's transport, with {@link ConformanceToolset}
 * beside the real toolsets. Its argument is an empty folder, and its first line of input the
 * owner's key. It prints its URL, and ends with its input, so that it cannot outlive its caller.
 */
final class ConformanceServer {
  private ConformanceServer() {}

  public static void main(String[] arguments) throws IOException {
    BufferedReader caller = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    int port = freePort();
    Settings settings = new Settings(Map.of(Settings.PORT.key(), Integer.toString(port)));
    Core core = idleCore(Path.of(arguments[0]), settings);
    core.keys().installOwnerKey(caller.readLine());

    WebServer web = new WebServer(settings, null);
    web.start(
        new PreviewFront(core, web.webSockets()),
        List.of(new McpFront(core), new McpFront(core, List.of(ConformanceToolset.create()))));
    System.out.println("http://127.0.0.1:" + port);
    caller.transferTo(Writer.nullWriter());
    System.exit(0);
  }

  /** Checking keys and listing tools need only the store, so there is no worker, and no root. */
  private static Core idleCore(Path folder, Settings settings) throws IOException {
    Installation installation = new Installation(folder, folder, "conformance", 0);
    return new Core(
        new Core.Server(
            installation.id(),
            settings,
            InstantSource.system(),
            installation.instructionsFile(),
            installation.toolchains(),
            List::of,
            Map.of(),
            new ImageHost(folder, folder.resolve("authorities.pem"), List.of()),
            new Keyring("a key for tests", OwnAuthority.create(installation.id(), Instant.now()))),
        Sqlite.open(folder.resolve("cubby.db")),
        new DirectoryBlobs(folder.resolve("blobs"), settings),
        WorkerClient.of(installation));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
