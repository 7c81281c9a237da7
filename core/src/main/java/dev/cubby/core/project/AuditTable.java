package dev.cubby.core.project;

import dev.cubby.core.id.Ids;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import java.time.Instant;

/** Writes the audit log, in the transaction of the change that it tells of. */
public final class AuditTable {
  private static final int MAX_DETAIL = 4000;

  private AuditTable() {}

  public static void add(Sql db, Deed deed, Instant now) {
    db.execute(
        "INSERT INTO audit SELECT ?, COALESCE(MAX(number), 0) + 1, ?, ?, ?, ?, ?, ?, ? FROM audit",
        Ids.random("aud"),
        now,
        deed.project(),
        deed.actor(),
        deed.actorId(),
        deed.action(),
        deed.subject(),
        deed.detail() == null ? null : Texts.abbreviate(deed.detail(), MAX_DETAIL));
  }
}
