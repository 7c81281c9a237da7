package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.paging.Position;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** The SQL of sandboxes. */
public final class SandboxTable {
  private static final TypeReference<Map<String, String>> ENV = new TypeReference<>() {};

  /** Past its lifetime, or idle for too long with no foreground command running. */
  private static final String OVERDUE =
      """
      ended_at IS NULL AND status <> 'STOPPING' AND (expires_at <= ? OR (
        last_used_at + idle_ms <= ? AND status NOT IN ('QUEUED', 'STARTING') AND NOT
      """
          + IdleTable.IN_FOREGROUND
          + " AND NOT "
          + IdleTable.IN_REVIEW
          + " AND NOT "
          + CreditTable.RUN_OUT
          + "))";

  private SandboxTable() {}

  public static Optional<SandboxRow> find(Sql db, SandboxId id) {
    return first(db, "id = ?", id);
  }

  /** A project's sandbox in any state, by id or by name. Another project's is not found. */
  public static SandboxRow require(Sql db, ProjectId project, String reference) {
    String wanted = Texts.withoutNul("The sandbox's id", reference.strip());
    return find(db, project, wanted)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no sandbox \"%s\" in this project."
                    .formatted(Texts.abbreviate(wanted, 110)),
                "List the sandboxes to see their ids, or start one."));
  }

  /**
   * Keeps a sandbox from going idle before one that uses it does. Returns whether it had fallen
   * behind.
   */
  public static boolean keepUp(Sql db, SandboxId id, Instant with) {
    return db.execute(
            "UPDATE sandboxes SET last_used_at = ? WHERE id = ? AND last_used_at < ?",
            with,
            id,
            with)
        > 0;
  }

  /** Counts the caller's act as activity, which also wakes a sandbox that has just been frozen. */
  public static void touch(Sql db, SandboxId id, Caller caller, Instant now) {
    db.execute(
        "UPDATE sandboxes SET last_used_at = ?, conversation = ?, actor = ?, stirred = TRUE WHERE"
            + " id = ?",
        now,
        caller.conversation(),
        caller.name(),
        id);
  }

  /** Counts as activity something that an earlier call began. */
  public static void touch(Sql db, SandboxId id, Instant now) {
    db.execute("UPDATE sandboxes SET last_used_at = ? WHERE id = ?", now, id);
  }

  /** Clears a ready sandbox's {@link Running#notice}. */
  public static void clearNotice(Sql db, SandboxRow at) {
    db.execute("UPDATE sandboxes SET notice = NULL WHERE id = ?", at.id());
  }

  /** The sandboxes in one status that {@code holder} looks after. */
  public static List<SandboxRow> held(Sql db, String holder, SandboxStatus status) {
    return where(db, "status = ? AND holder = ? AND ended_at IS NULL", status, holder);
  }

  public static SandboxRow get(Sql db, SandboxId id) {
    return find(db, id).orElseThrow();
  }

  /** Finds by id or by name. A name means its unfinished sandbox, else the last that had it. */
  private static Optional<SandboxRow> find(Sql db, ProjectId project, String reference) {
    return Ids.isValid(SandboxId.PREFIX, reference)
        ? first(db, "project_id = ? AND id = ?", project, reference)
        : holding(db, project, reference)
            .or(() ->
                first(
                    db,
                    "project_id = ? AND name = ? ORDER BY created_at DESC LIMIT 1",
                    project,
                    reference));
  }

  /** The unfinished sandbox that has a name. */
  static Optional<SandboxRow> holding(Sql db, ProjectId project, String name) {
    return first(db, "project_id = ? AND held_name = ?", project, name);
  }

  /** Newest first, from just after the given place. */
  static List<SandboxRow> page(
      Sql db, ProjectId project, SandboxQuery query, Position after, int limit) {
    String text = requireNonNullElse(Texts.label("query", query.query(), 200), "");
    return where(
        db,
        """
        project_id = ? AND (created_at, id) < (?, ?) AND profile = COALESCE(?, profile)
        AND status = COALESCE(?, status) AND (? OR ended_at IS NULL) AND (? OR LOWER(id || ' ' || status || ' ' ||
          COALESCE(name, '') || ' ' || COALESCE(goal, '') || ' ' || COALESCE(reason, '')) LIKE LOWER(?) ESCAPE '!')
        ORDER BY created_at DESC, id DESC LIMIT ?
        """,
        project,
        after.rank(),
        after.id(),
        query.profile(),
        query.status(),
        query.status() != null || Objects.equals(query.all(), true),
        text.isEmpty(),
        "%" + text.replaceAll("[!%_]", "!$0") + "%",
        limit);
  }

  public static List<SandboxId> unfinished(Sql db, ProjectId project) {
    return where(db, "project_id = ? AND ended_at IS NULL", project).stream()
        .map(SandboxRow::id)
        .toList();
  }

  static List<SandboxRow> overdue(Sql db, String holder, Instant now) {
    return where(db, "holder = ? AND " + OVERDUE, holder, now, now);
  }

  static boolean isOverdue(Sql db, SandboxId id, Instant now) {
    return first(db, "id = ? AND " + OVERDUE, id, now, now).isPresent();
  }

  /** Those of a project with no credits wait aside. */
  static List<SandboxRow> queue(Sql db) {
    return where(
        db,
        "status = 'QUEUED' AND NOT unplaced AND NOT "
            + CreditTable.RUN_OUT
            + " ORDER BY status_since, id");
  }

  static SandboxRow insert(
      Sql db, Caller caller, Order order, Order.Source source, SandboxDisk disk, Context context) {
    Instant now = context.now();
    Image image = source.image();
    return db.select(
            """
            INSERT INTO sandboxes (id, project_id, name, held_name, goal, status, status_since, holder,
              resources, memory_mib, wish, image, image_digest, env, disk_id, disk_made, base_id, last_id,
              workspace_id, checkpoints, created_at, last_used_at, busy_at, lifetime_ms, idle_ms, conversation,
              profile, one_at_a_time, terminate_on_abort, actor, weight, isolation_level)
            VALUES (?, ?, ?, ?, ?, 'QUEUED', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
              ?, ?, ?, ?, ?, ?)
            RETURNING *
            """,
            SandboxId.random(),
            caller.project(),
            order.name(),
            order.name(),
            order.goal(),
            now,
            context.holder(),
            Json.MAPPER.writeValueAsString(order.resources()),
            order.resources().memoryMiB(),
            Json.MAPPER.writeValueAsString(source.wish()),
            image == null ? null : Json.MAPPER.writeValueAsString(image),
            image == null ? null : image.digest(),
            Json.MAPPER.writeValueAsString(order.env()),
            disk.id(),
            disk.made(),
            disk.last(),
            disk.last(),
            disk.workspace(),
            disk.checkpoints(),
            now,
            now,
            now,
            order.lifetime(),
            order.idleTimeout(),
            caller.conversation(),
            order.rules().profile(),
            order.rules().exclusive(),
            order.rules().terminateOnAbort(),
            caller.name(),
            CreditTable.weight(order.resources(), context.settings()),
            order.isolation())
        .one(SandboxTable::row);
  }

  /** Does nothing if it has moved since it was read. */
  static void setIsolation(Sql db, SandboxRow at, Isolation isolation) {
    db.execute(
        "UPDATE sandboxes SET isolation_level = ? WHERE id = ? AND epoch = ?",
        isolation,
        at.id(),
        at.epoch());
  }

  /** Locks its row until the transaction ends. */
  public static void lock(Sql db, SandboxId id) {
    db.execute("UPDATE sandboxes SET epoch = epoch WHERE id = ?", id);
  }

  /** Locks its row; false if it has moved since it was read. */
  static boolean lock(Sql db, SandboxRow at) {
    return db.execute(
            "UPDATE sandboxes SET epoch = epoch WHERE id = ? AND epoch = ?", at.id(), at.epoch())
        > 0;
  }

  /** Records, for each running command's caller, why the sandbox's processes are about to end. */
  static void announceEnd(Sql db, SandboxId id, String reason) {
    db.execute(
        "UPDATE processes SET reason = ? WHERE sandbox_id = ? AND NOT drained AND status ="
            + " 'RUNNING'",
        reason,
        id);
  }

  /**
   * Makes one move of the state machine; empty if the sandbox has moved since {@code from} was
   * read.
   */
  static Optional<SandboxRow> move(
      Sql db, SandboxRow from, SandboxStatus to, @Nullable String reason, Instant now) {
    if (!Moves.from(from.status()).contains(to)) {
      throw new IllegalStateException("No move from %s to %s".formatted(from.status(), to));
    }
    String effects =
        switch (to) {
          case QUEUED -> ", failure = NULL, starved = FALSE";
          case STARTING ->
              ", expires_at = COALESCE(at.now + lifetime_ms, expires_at), lifetime_ms = NULL,"
                  + " admitted_at = COALESCE(admitted_at, at.now),"
                  + " guest_socket = NULL, guest_token_hash = NULL";
          // The wait to be ready is no idleness of a caller; but traffic renews no deadline.
          case READY ->
              ", ready_at = COALESCE(ready_at, at.now), disk_made = TRUE, last_used_at = CASE WHEN"
                  + " last_used_at >= busy_at THEN at.now ELSE last_used_at END";
          case FROZEN -> ", stirred = FALSE";
          case PARKED -> ", guest_socket = NULL, guest_token_hash = NULL";
          case STOPPING -> ", held_name = NULL";
          case TERMINATED, EXPIRED, FAILED, INTERRUPTED ->
              ", held_name = NULL, guest_socket = NULL, guest_token_hash = NULL, env = '{}',"
                  + " ended_at = at.now";
        };
    Optional<SandboxRow> moved =
        db.select(
                "UPDATE sandboxes SET status = ?, reason = ?, status_since = at.now, epoch = epoch"
                    + " + 1, unplaced = FALSE"
                    + (from.status() == SandboxStatus.READY
                        ? ", runtime_ms = runtime_ms + at.now - status_since"
                        : "")
                    + effects
                    + " FROM (SELECT ? AS now) at WHERE id = ? AND epoch = ? RETURNING *",
                to,
                reason,
                now,
                from.id(),
                from.epoch())
            .first(SandboxTable::row);
    if (moved.isPresent() && from.status() == SandboxStatus.READY) {
      CreditTable.charge(db, from, now);
    }
    return moved;
  }

  /** Takes a time in which the machine was down off a ready sandbox's runtime. */
  static SandboxRow excuse(Sql db, SandboxRow at, Instant downSince, Instant now) {
    Duration ran = Duration.between(at.statusSince(), downSince);
    db.execute(
        "UPDATE sandboxes SET status_since = ? WHERE id = ? AND epoch = ?",
        ran.isNegative() ? now : now.minus(ran),
        at.id(),
        at.epoch());
    return first(db, "id = ? AND epoch = ?", at.id(), at.epoch()).orElse(at);
  }

  static void setGuest(
      Sql db, SandboxRow at, GuestAddress guest, @Nullable String pass, @Nullable String notice) {
    db.execute(
        "UPDATE sandboxes SET guest_socket = ?, guest_token_hash = ?, guest_pass = ?, notice = ?"
            + " WHERE id = ? AND epoch = ?",
        guest.socket(),
        Secrets.hash(guest.token()),
        pass,
        notice,
        at.id(),
        at.epoch());
  }

  /**
   * Records how far the runtime has come with a start. To wait for room there is no move: the start
   * goes on under its epoch. Returns false if the sandbox has moved since it was read.
   */
  static boolean setProgress(Sql db, SandboxRow at, NotYet progress, Instant now) {
    return db.execute(
            """
            UPDATE sandboxes SET status_since = CASE WHEN unplaced AND ? THEN status_since ELSE ? END,
              unplaced = ?, status = ?, reason = ? WHERE id = ? AND epoch = ?
            """,
            !progress.isPlaced(),
            now,
            !progress.isPlaced(),
            progress.isPlaced() ? SandboxStatus.STARTING : SandboxStatus.QUEUED,
            progress.getMessage(),
            at.id(),
            at.epoch())
        > 0;
  }

  /** The disk of each sandbox that is meant to run, on any server. */
  static Map<SandboxId, DiskId> active(Sql db) {
    return db
        .select("SELECT id, disk_id FROM sandboxes WHERE status IN ('STARTING', 'READY', 'FROZEN')")
        .list(row -> Map.entry(new SandboxId(row.text("id")), new DiskId(row.text("disk_id"))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  static void setReason(Sql db, SandboxRow at, String reason) {
    db.execute(
        "UPDATE sandboxes SET reason = ? WHERE id = ? AND epoch = ?", reason, at.id(), at.epoch());
  }

  static void setFailure(Sql db, SandboxRow at, Problem failure) {
    db.execute(
        "UPDATE sandboxes SET failure = ? WHERE id = ? AND epoch = ?",
        Json.MAPPER.writeValueAsString(failure),
        at.id(),
        at.epoch());
  }

  /** The time that a start may take counts from here. */
  static void setImage(Sql db, SandboxRow at, Image image, Instant now) {
    db.execute(
        "UPDATE sandboxes SET image = ?, image_digest = ?, reason = NULL, status_since = ? WHERE id"
            + " = ? AND epoch = ?",
        Json.MAPPER.writeValueAsString(image),
        image.digest(),
        now,
        at.id(),
        at.epoch());
  }

  static void setEnding(Sql db, SandboxRow at, SandboxStatus ending) {
    db.execute(
        "UPDATE sandboxes SET ending = ? WHERE id = ? AND epoch = ?", ending, at.id(), at.epoch());
  }

  /** Counts from now, or from its admission if the sandbox is still waiting for that. */
  public static void setLifetime(Sql db, SandboxId id, @Nullable Duration lifetime, Instant now) {
    SandboxRow sandbox = get(db, id);
    boolean waiting = sandbox.status() == SandboxStatus.QUEUED && !sandbox.everReady();
    db.execute(
        "UPDATE sandboxes SET lifetime_ms = ?, expires_at = ? WHERE id = ?",
        waiting ? lifetime : null,
        waiting || lifetime == null ? null : now.plus(lifetime),
        id);
  }

  /** For the commands that start from now on. */
  public static void setVariable(Sql db, SandboxId id, String name, String value) {
    Map<String, String> env = new HashMap<>(get(db, id).env());
    env.put(name, value);
    db.execute(
        "UPDATE sandboxes SET env = ? WHERE id = ? AND ended_at IS NULL",
        Json.MAPPER.writeValueAsString(env),
        id);
  }

  static void setIdleTimeout(Sql db, SandboxId id, @Nullable Duration timeout) {
    db.execute("UPDATE sandboxes SET idle_ms = ? WHERE id = ?", timeout, id);
  }

  static List<SandboxId> endedBefore(Sql db, Instant limit) {
    return db.select("SELECT id FROM sandboxes WHERE ended_at < ?", limit)
        .list(row -> new SandboxId(row.asText()));
  }

  /** Forgets a sandbox, with its steps and logs. */
  static void forget(Sql db, SandboxId id) {
    forgetOne(db, "id = ?", id);
  }

  /** Likewise one of a project's that has ended. */
  public static boolean forgetOne(Sql db, ProjectId project) {
    return forgetOne(db, "ended_at IS NOT NULL AND project_id = ?", project);
  }

  private static boolean forgetOne(Sql db, String condition, Object value) {
    // The update locks the row, so that no other server counts it too.
    Optional<SandboxId> old =
        db.select(
                "UPDATE sandboxes SET epoch = epoch WHERE id IN (SELECT id FROM sandboxes WHERE"
                    + " "
                    + condition
                    + " LIMIT 1) RETURNING id",
                value)
            .first(row -> new SandboxId(row.asText()));
    old.ifPresent(id -> {
      UsageTotals.keep(db, id);
      db.execute("DELETE FROM sandboxes WHERE id = ?", id);
    });
    return old.isPresent();
  }

  private static Optional<SandboxRow> first(Sql db, String condition, Object... values) {
    return where(db, condition, values).stream().findFirst();
  }

  static List<SandboxRow> where(Sql db, String condition, @Nullable Object... values) {
    return db.select("SELECT * FROM sandboxes WHERE " + condition, values).list(SandboxTable::row);
  }

  private static SandboxRow row(Row row) {

    return new SandboxRow(
        new SandboxId(row.text("id")),
        new ProjectId(row.text("project_id")),
        row.textOrNull("name"),
        row.textOrNull("goal"),
        SandboxStatus.valueOf(row.text("status")),
        row.textOrNull("reason"),
        row.textOrNull("notice"),
        row.orNull("failure", json -> Json.MAPPER.readValue(json, Problem.class)),
        row.orNull("ending", SandboxStatus::valueOf),
        row.instant("status_since"),
        row.number("epoch"),
        row.json("resources", Sandbox.Resources.class),
        Isolation.valueOf(row.text("isolation_level")),
        new Rules(
            Profile.valueOf(row.text("profile")),
            row.flag("one_at_a_time"),
            row.flag("terminate_on_abort")),
        row.json("wish", ImageSource.Wish.class),
        row.orNull("image", json -> Json.MAPPER.readValue(json, Image.class)),
        Json.MAPPER.readValue(row.text("env"), ENV),
        new SandboxDisk(
            new DiskId(row.text("disk_id")),
            row.flag("disk_made"),
            row.orNull("last_id", SnapshotId::new),
            row.orNull("workspace_id", WorkspaceId::new),
            row.flag("checkpoints"),
            row.textOrNull("checkpoint_note"),
            row.numberOrNull("disk_bytes")),
        row.textOrNull("guest_socket"),
        row.textOrNull("guest_pass"),
        row.flag("unplaced"),
        row.numberOrNull("ready_at") != null,
        row.instant("created_at"),
        row.instant("last_used_at"),
        row.instantOrNull("ended_at"),
        row.instantOrNull("expires_at"),
        row.durationOrNull("idle_ms"),
        row.textOrNull("conversation"),
        row.text("actor"),
        row.number("steps"),
        row.number("executions"),
        Duration.ofMillis(row.number("runtime_ms")),
        row.number("artifact_bytes"));
  }
}
