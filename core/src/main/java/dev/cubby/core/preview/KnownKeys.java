package dev.cubby.core.preview;

import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.service.ServiceTable;
import dev.cubby.core.store.Store;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds services by their previews' keys. Reading the store would be a third of a request's cost,
 * so an answer is used again until this server next writes anything, or until {@link #forget}.
 */
final class KnownKeys {
  private final Store store;
  private final Map<String, Known> known = new ConcurrentHashMap<>();

  private record Known(ServiceRow service, long commits) {}

  KnownKeys(Store store) {
    this.store = store;
  }

  Optional<ServiceRow> find(String key) {
    long commits = store.commits();
    Known last = known.get(key);
    if (last != null && last.commits() == commits) {
      return Optional.of(last.service());
    }
    Optional<ServiceRow> service =
        key.indexOf('\0') < 0 ? store.read(db -> ServiceTable.byKey(db, key)) : Optional.empty();
    service.ifPresent(found -> known.put(key, new Known(found, commits)));
    return service;
  }

  /** Call it often, so that what another server wrote is seen. */
  void forget() {
    known.clear();
  }
}
