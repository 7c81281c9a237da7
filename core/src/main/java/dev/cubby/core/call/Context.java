package dev.cubby.core.call;

import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Hints;
import dev.cubby.core.store.Store;
import dev.cubby.core.vault.Vault;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;

/**
 * What every service works with.
 *
 * @param holder this server's name, as the holder of its sandboxes' leases
 * @param background runs work that outlives the call that began it
 */
public record Context(
    Store store,
    Vault vault,
    Hints hints,
    Settings settings,
    InstantSource clock,
    String holder,
    Executor background) {
  public Instant now() {
    return clock.instant();
  }
}
