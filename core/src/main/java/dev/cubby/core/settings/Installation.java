package dev.cubby.core.settings;

import java.nio.file.Path;

/**
 * Where one installation keeps its things.
 *
 * @param data lasts; owned by root
 * @param run is gone after a reboot; short, since socket paths are, and open to the server's user
 * @param id tells this installation's cgroups and containers from another's
 * @param firstHostId the host's uid and gid for root in a sandbox; the next 65,534 follow
 */
public record Installation(Path data, Path run, String id, int firstHostId) {
  /** One short of the range that an ordinary user gets, whose last id must be the server's. */
  public static final int SANDBOX_IDS = 65_535;

  /** Where sandboxes see {@link #shared}, read-only. */
  public static final String SHARED_IN_SANDBOX = "/run/cubby/host";

  /** The uid and gid of the server: the first past the 16 bits of the sandboxes'. */
  public int serverId() {
    return serverId(firstHostId);
  }

  public static int serverId(int firstHostId) {
    return firstHostId + (1 << 16);
  }

  public Path ownerKeyFile() {
    return data.resolve("owner.key");
  }

  public Path instructionsFile() {
    return data.resolve("AGENTS.md");
  }

  /** The owner's own recipes for toolchains. */
  public Path toolchains() {
    return data.resolve("toolchains");
  }

  /** Private to the server. */
  public Path serverData() {
    return data.resolve("server");
  }

  /** Private to the worker. */
  public Path workerData() {
    return data.resolve("worker");
  }

  /** Only root and the server can connect. */
  public Path workerSocket() {
    return run.resolve("worker.sock");
  }

  /** Where the running server keeps its data, which a variable may have set. Only root reads it. */
  public Path storageFile() {
    return run.resolve("storage.json");
  }

  /** Where {@code cubby up} answers the server with its checks of the machine. */
  public Path doctorSocket() {
    return run.resolve("doctor.sock");
  }

  /** Shown to every sandbox: this machine's package settings and certificates, and the gateway. */
  public Path shared() {
    return run.resolve("shared");
  }

  /** Its folder is the one part of {@link #shared} that the server can write. */
  public Path gatewaySocket() {
    return shared().resolve("gateway/socket");
  }
}
