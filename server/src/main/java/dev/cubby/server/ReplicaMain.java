package dev.cubby.server;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.Core;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.settings.SettingsFile;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.Stores;
import dev.cubby.core.vault.Vault;
import dev.cubby.kubernetes.Cluster;
import dev.cubby.kubernetes.Facts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.WebServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The server in a pod, as one of several. Its variables are its settings, and its one argument is
 * the folder of the images that come with it. It may be killed at any moment, like any server.
 */
public final class ReplicaMain {
  private static final int MIN_KEY_LENGTH = 32;
  private static final String AUTHORITY = "authority";

  /** Longer than a tool waits unless asked, and within the chart's grace period. */
  private static final Duration LAST_ANSWERS = Duration.ofSeconds(50);

  private ReplicaMain() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Serving.startOrExit(() -> serve(System.getenv(), Path.of(arguments[0])));
    Thread.currentThread().join();
  }

  private static void serve(Map<String, String> environment, Path builtIns) throws IOException {
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
    Settings settings = settings(environment);
    String ownerKey = key(environment, "CUBBY_API_KEY");
    String sealingKey = key(environment, "CUBBY_SECRETS_KEY");
    Store store = Stores.open(settings, scratch);
    Blobs blobs = Blobs.open(settings, scratch);
    Keyring keyring = new Keyring(sealingKey, authority(store, sealingKey));
    requireFirstBucket(store, blobs);

    Path shared = scratch.resolve("shared");
    Mirrors mirrors =
        Mirrors.discover(Path.of("/"), Path.of(environment.getOrDefault("HOME", "/")), environment);
    mirrors.offer(shared, keyring.authority().certificates());
    Map<String, String> sandboxEnv = new HashMap<>(mirrors.sandboxEnv());
    sandboxEnv.putAll(Cluster.SANDBOX_ENV);

    Cluster cluster =
        new Cluster(settings, store, blobs, new Cluster.Home(sealingKey, builtIns, shared));
    Core core =
        new Core(
            new Core.Server(
                requireNonNull(environment.get("HOSTNAME"), "HOSTNAME"),
                settings,
                InstantSource.system(),
                Path.of("/etc/cubby/AGENTS.md"),
                Path.of("/etc/cubby/toolchains"),
                cluster::examine,
                sandboxEnv,
                new ImageHost(scratch, Mirrors.authorities(shared), mirrors.endpoints()),
                keyring),
            store,
            blobs,
            cluster.machine());
    try (Locks.Held _ = store.locks().take("owner key")) {
      core.keys().installOwnerKey(ownerKey);
    }
    cluster.start(core.sandboxes().standardLimits());
    WebServer web =
        Serving.open(
            core, store, new InetSocketAddress(PodGuest.GATEWAY_PORT), mirrors.endpoints(), null);
    cluster.watchNetwork();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              web.finish(LAST_ANSWERS);
              core.resign();
            }));
  }

  private static Settings settings(Map<String, String> environment) throws IOException {
    Map<String, String> variables = new HashMap<>(environment);
    variables.remove("CUBBY_SECRETS_KEY");
    Settings settings =
        new SettingsFile(Path.of("/etc/cubby/cubby.conf"))
            .load(
                variables,
                Map.of(
                    Settings.LISTEN.key(),
                    "0.0.0.0",
                    Settings.PORT.key(),
                    Settings.PORT.standard(),
                    Settings.PREVIEW_PORTS.key(),
                    "none",
                    Settings.SERVER_HEAP.key(),
                    (Runtime.getRuntime().maxMemory() >> 20) + " MiB"));
    for (Setting<String> needed :
        List.of(
            Settings.STORE_URL,
            Settings.BLOBS_BUCKET,
            Settings.KUBERNETES_NAMESPACE,
            Settings.KUBERNETES_SERVICE)) {
      if (settings.get(needed).isEmpty()) {
        throw CubbyException.invalid(
            "A server in a cluster needs %s.".formatted(needed.variable()),
            "Install it with the Helm chart.");
      }
    }
    return settings;
  }

  private static String key(Map<String, String> environment, String variable) {
    String key = environment.getOrDefault(variable, "").replace("\uFEFF", "").strip();
    if (key.length() < MIN_KEY_LENGTH) {
      throw CubbyException.invalid(
          "%s must hold %d random characters or more.".formatted(variable, MIN_KEY_LENGTH),
          "Let the Helm chart make it, or put one in the Secret that you gave the chart.");
    }
    return key;
  }

  /** The database names blobs, so it is of no use with another bucket than its first. */
  private static void requireFirstBucket(Store store, Blobs blobs) throws IOException {
    String marker = new Facts(store, InstantSource.system()).settle("bucket", () -> mark(blobs));
    try {
      blobs.read(new BlobId(marker)).close();
    } catch (CubbyException e) {
      throw e.code() == ErrorCode.NOT_FOUND
          ? CubbyException.invalid(
              "s3.bucket is not the bucket that this database was set up with.",
              "Name the earlier one or a whole copy of it, or start with an empty database.")
          : e;
    }
  }

  private static String mark(Blobs blobs) {
    BlobId marker = BlobId.random();
    try {
      blobs.write(marker, out -> out.write('\n'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return marker.value();
  }

  /** It also shows whether this server has the key that the installation began with. */
  private static TlsIdentity authority(Store store, String sealingKey) {
    Vault vault = new Vault(store, sealingKey);
    String sealed =
        new Facts(store, InstantSource.system())
            .settle(
                AUTHORITY,
                () ->
                    vault.seal(
                        Json.MAPPER.writeValueAsString(
                            OwnAuthority.create(Ids.randomText(8), Instant.now())),
                        AUTHORITY));
    return vault
        .open(sealed, AUTHORITY)
        .map(json -> Json.MAPPER.readValue(json, TlsIdentity.class))
        .orElseThrow(() ->
            CubbyException.invalid(
                "CUBBY_SECRETS_KEY is not the key that this database was set up with.",
                "Put the earlier Secret back, or start with an empty database."));
  }
}
