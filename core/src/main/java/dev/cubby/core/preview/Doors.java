package dev.cubby.core.preview;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.service.GuestKeys;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.service.ServiceTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a preview's key opens, and for whom. Reading the store would be a third of a request's
 * cost, so an answer is used again until this server next writes anything, or until {@link
 * #forget}.
 */
public final class Doors {
  private final Context context;
  private final Store store;
  private final Map<String, Known> known = new ConcurrentHashMap<>();

  /** Whom a key lets in. */
  public enum Kind {
    ANYONE,
    /** Only those who also have a pass. */
    MEMBERS,
    /** Anyone, for as long as one review lasts, whose page frames it. */
    GUEST
  }

  /** What one key opens. */
  public record Door(String key, ServiceRow service, Kind kind) {}

  private record Known(Door door, long commits) {}

  Doors(Context context) {
    this.context = context;
    this.store = context.store();
  }

  Optional<Door> find(String key) {
    long commits = store.commits();
    Known last = known.get(key);
    if (last != null && last.commits() == commits) {
      return Optional.of(last.door());
    }
    Optional<Door> door =
        key.indexOf('\0') < 0
            ? store.read(db -> own(db, key).or(() -> guest(db, key)))
            : Optional.empty();
    door.ifPresent(found -> known.put(key, new Known(found, commits)));
    return door;
  }

  boolean admits(Door door, @Nullable String pass) {
    return door.kind() != Kind.MEMBERS
        || (pass != null && store.read(db -> Passes.opens(db, pass, door.key(), context.now())));
  }

  /** Whether what was let in would be let in again, to the same server. */
  boolean stillAdmits(Preview preview) {
    if (preview.keeper() != null) {
      return preview.keeper().getAsBoolean();
    }
    return find(preview.door().key())
        .filter(now ->
            !now.service().isOver()
                && now.service().spec().target().equals(preview.service().spec().target())
                && admits(now, preview.pass()))
        .isPresent();
  }

  /** Call it often, so that what another server wrote is seen. */
  void forget() {
    known.clear();
  }

  private static Optional<Door> own(Sql db, String key) {
    return ServiceTable.byKey(db, key)
        .map(service ->
            new Door(
                key,
                service,
                ProjectTable.limitsPreviews(db, service.project()) ? Kind.MEMBERS : Kind.ANYONE));
  }

  private Optional<Door> guest(Sql db, String key) {
    return GuestKeys.find(db, key, context.now())
        .map(service -> new Door(key, service, Kind.GUEST));
  }
}
