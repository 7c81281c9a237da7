package dev.cubby.core.e2b;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.template.Blueprint;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The SQL of E2B's sandboxes. */
final class E2bTable {
  private static final Pattern ID = Pattern.compile("\\w{1,40}");
  private static final String LIVE =
      "SELECT e.* FROM e2b_sandboxes e JOIN sandboxes s ON s.id = e.sandbox_id WHERE s.ended_at IS"
          + " NULL AND s.status <> 'STOPPING' AND ";

  private E2bTable() {}

  static void insert(
      Sql db, String id, SandboxId sandbox, E2bSandbox.Terms terms, Duration timeout, Instant due) {
    db.execute(
        """
        INSERT INTO e2b_sandboxes (id, sandbox_id, blueprint, metadata, on_timeout, auto_resume, network, timeout_ms, end_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        id,
        sandbox,
        json(terms.blueprint()),
        json(terms.metadata()),
        terms.onTimeout(),
        terms.autoResume(),
        json(terms.network()),
        timeout,
        due);
  }

  /** In any state, and of any project. */
  static Optional<E2bSandbox> find(Sql db, String id) {
    return ID.matcher(id).matches()
        ? read(db, "SELECT * FROM e2b_sandboxes WHERE id = ?", id).stream().findFirst()
        : Optional.empty();
  }

  static Optional<E2bSandbox> of(Sql db, SandboxId sandbox) {
    return read(db, "SELECT * FROM e2b_sandboxes WHERE sandbox_id = ?", sandbox).stream()
        .findFirst();
  }

  static List<E2bSandbox> unfinished(Sql db, ProjectId project) {
    return read(db, LIVE + "s.project_id = ?", project);
  }

  static List<E2bSandbox> ready(Sql db, String holder) {
    return read(db, LIVE + "s.status = 'READY' AND s.holder = ?", holder);
  }

  /**
   * Paused ones that something other than a resume has woken, and that had no call after {@code
   * since}.
   */
  static List<E2bSandbox> wokenInPause(Sql db, String holder, Instant since) {
    return read(
        db,
        LIVE + "s.status = 'READY' AND s.holder = ? AND paused AND s.last_used_at <= ?",
        holder,
        since);
  }

  static List<E2bSandbox> dueToPause(Sql db, String holder, Instant now) {
    return read(
        db,
        LIVE
            + "s.status IN ('READY', 'FROZEN', 'PARKED') AND s.holder = ? AND on_timeout <> 'KILL'"
            + " AND NOT paused AND end_at <= ?",
        holder,
        now);
  }

  static void setDue(Sql db, String id, Instant due) {
    db.execute("UPDATE e2b_sandboxes SET paused = FALSE, end_at = ? WHERE id = ?", due, id);
  }

  /** Takes its timeout away. Returns false if that has been renewed since it was read. */
  static boolean markPaused(Sql db, E2bSandbox at, Instant now) {
    boolean marked =
        db.execute(
                "UPDATE e2b_sandboxes SET paused = TRUE, end_at = ? WHERE id = ? AND end_at = ?",
                now,
                at.id(),
                at.due())
            > 0;
    if (marked && at.terms().onTimeout() == E2bSandbox.OnTimeout.KILL) {
      SandboxTable.setLifetime(db, at.row().id(), null, now);
    }
    return marked;
  }

  static void setNetwork(Sql db, String id, Network network) {
    db.execute("UPDATE e2b_sandboxes SET network = ? WHERE id = ?", json(network), id);
  }

  /** Whether the start command has yet to be run, or to be ready, under its present guest. */
  static boolean owesStartup(Sql db, String id, Instant now) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM e2b_sandboxes e JOIN sandboxes s ON s.id = sandbox_id"
                + " WHERE e.id = ? AND (startup_boot <> COALESCE(guest_token_hash, '-') OR"
                + " startup_until > ?))",
            id,
            now)
        .one(Row::asFlag);
  }

  /**
   * True for one caller under each guest, for whom the others wait no longer than {@code until}.
   */
  static boolean claimStartup(Sql db, String id, Instant until) {
    return db.execute(
            """
            UPDATE e2b_sandboxes SET startup_boot = s.guest_token_hash, startup_until = ? FROM sandboxes s
            WHERE e2b_sandboxes.id = ? AND s.id = sandbox_id AND startup_boot <> s.guest_token_hash
            """,
            until,
            id)
        > 0;
  }

  static void endStartup(Sql db, String id) {
    db.execute("UPDATE e2b_sandboxes SET startup_until = 0 WHERE id = ?", id);
  }

  static String json(Object value) {
    return Json.MAPPER.writeValueAsString(value);
  }

  private static List<E2bSandbox> read(Sql db, String query, Object... values) {
    return db.select(query, values)
        .list(row ->
            new E2bSandbox(
                row.text("id"),
                SandboxTable.get(db, new SandboxId(row.text("sandbox_id"))),
                new E2bSandbox.Terms(
                    row.json("blueprint", Blueprint.class),
                    Json.MAPPER.readerForMapOf(String.class).readValue(row.text("metadata")),
                    E2bSandbox.OnTimeout.valueOf(row.text("on_timeout")),
                    row.flag("auto_resume"),
                    row.json("network", Network.class)),
                Duration.ofMillis(row.number("timeout_ms")),
                row.instant("end_at"),
                row.flag("paused")));
  }
}
