package dev.cubby.core.settings;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code cubby up} tells the worker and the server: one line of JSON on standard input. Each
 * exits when that input ends, so neither outlives its supervisor.
 *
 * @param installation with paths as this process sees them
 * @param settings the values that differ from the defaults, already checked
 * @param ownerKey for the server: the secret that must open the project {@code default} as owner
 * @param mirrors for the server: each {@code host:port} of this machine's package settings
 * @param sandboxEnv for the server: the variables that lead tools to those settings
 * @param tls for the server: what it serves https with, if it does
 * @param keyring for the server
 */
public record Launch(
    Installation installation,
    Map<String, String> settings,
    @Nullable String ownerKey,
    List<String> mirrors,
    Map<String, String> sandboxEnv,
    @Nullable TlsIdentity tls,
    @Nullable Keyring keyring) {

  /** For the worker, which is told no secret. */
  public Launch(Installation installation, Map<String, String> settings) {
    this(installation, settings, null, List.of(), Map.of(), null, null);
  }
}
