package dev.cubby.core.call;

import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.List;

/** Finds the servers whose unfinished work another must clear away. */
public final class DeadServers {
  private DeadServers() {}

  /** Those whose lease has run out. The one that asks is alive, even if it is late to renew. */
  public static List<String> besides(Sql db, String asking, Instant now) {
    return db.select("SELECT name FROM servers WHERE alive_until <= ? AND name <> ?", now, asking)
        .list(Row::asText);
  }
}
