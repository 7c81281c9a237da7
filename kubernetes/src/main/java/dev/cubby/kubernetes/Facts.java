package dev.cubby.kubernetes;

import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** The few things that all servers of an installation must agree on, each under a name. */
public record Facts(Store store, InstantSource clock) {
  /** The value that the first server to ask has made. */
  public String settle(String name, Supplier<String> maker) {
    return find(name, Instant.EPOCH)
        .orElseGet(() -> {
          String made = maker.get();
          store.change(db ->
              db.execute(
                  "INSERT INTO cluster_facts VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                  name,
                  made,
                  clock.instant()));
          return find(name, Instant.EPOCH).orElseThrow();
        });
  }

  /** Empty unless it was noted at {@code since} or later. */
  Optional<String> find(String name, Instant since) {
    return store.read(db ->
        db.select("SELECT fact FROM cluster_facts WHERE name = ? AND noted_at >= ?", name, since)
            .first(Row::asText));
  }

  void note(String name, String fact) {
    store.change(db ->
        db.execute(
            "INSERT INTO cluster_facts VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET fact ="
                + " excluded.fact, noted_at = excluded.noted_at",
            name,
            fact,
            clock.instant()));
  }
}
