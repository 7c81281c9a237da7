package dev.cubby.core.step;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Deed;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.FileChanges;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.StepPage;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The SQL of steps. */
public final class StepTable {
  private static final int MAX_SUMMARY = 300;
  private static final int MAX_HOSTS = 100;

  private StepTable() {}

  /** A step's id and its place in the timeline, counted from 1. */
  public record Added(StepId id, long ordinal) {}

  private record Counted(long ordinal, boolean checkpoints, ProjectId project) {}

  public static Added add(Sql db, SandboxId sandbox, NewStep step, Instant now) {
    Counted counted =
        db.select(
                "UPDATE sandboxes SET steps = steps + 1, executions = executions + ? WHERE id = ?"
                    + " RETURNING steps, checkpoints, project_id",
                step.kind() == NewStep.Kind.EXEC ? 1 : 0,
                sandbox)
            .one(row ->
                new Counted(
                    row.number("steps"),
                    row.flag("checkpoints"),
                    new ProjectId(row.text("project_id"))));
    StepId id = StepId.random();
    db.execute(
        """
        INSERT INTO steps (id, sandbox_id, ordinal, taken_at, kind, summary, note, ok, actor, writes, due)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        id,
        sandbox,
        counted.ordinal(),
        now,
        Json.name(step.kind()),
        Texts.abbreviate(step.summary(), MAX_SUMMARY),
        step.note(),
        step.ok(),
        step.actor(),
        step.writes(),
        step.writes() && counted.checkpoints());
    if (step.kind().isAudited()) {
      AuditTable.add(
          db,
          new Deed(
              counted.project(),
              step.actor(),
              null,
              "sandbox." + Json.name(step.kind()),
              sandbox.value(),
              step.summary()),
          now);
    }
    return new Added(id, counted.ordinal());
  }

  /** Fails the steps that a dead server's calls left open. Commands go on without it. */
  public static void failAbandoned(Sql db, String holder) {
    db.execute(
        """
        UPDATE steps SET ok = FALSE WHERE ok IS NULL
        AND NOT EXISTS (SELECT 1 FROM processes WHERE step_id = steps.id)
        AND sandbox_id IN (SELECT id FROM sandboxes WHERE holder = ? AND ended_at IS NULL)
        """,
        holder);
  }

  public static String summary(Sql db, StepId id) {
    return db.select("SELECT summary FROM steps WHERE id = ?", id).one(Row::asText);
  }

  public static void setSummary(Sql db, StepId id, String summary) {
    db.execute(
        "UPDATE steps SET summary = ? WHERE id = ?", Texts.abbreviate(summary, MAX_SUMMARY), id);
  }

  /** For a step that is tried again. */
  public static void reopen(Sql db, StepId id) {
    db.execute("UPDATE steps SET ok = NULL WHERE id = ?", id);
  }

  public static void finish(Sql db, StepId id, boolean ok) {
    db.execute("UPDATE steps SET ok = ? WHERE id = ?", ok, id);
  }

  /**
   * Up to {@code limit} steps before the {@code before}th, newest first, with {@code paths} of each
   * kind of change. With no bound on those, it has whole commands too.
   */
  public static StepPage page(Sql db, SandboxId sandbox, long before, int limit, int paths) {
    Map<String, List<Step.Host>> hosts = new HashMap<>();
    long first = Math.max(1, before - limit);
    db.select(
            """
            SELECT h.* FROM steps s JOIN step_hosts h ON h.step_id = s.id
            WHERE s.sandbox_id = ? AND s.ordinal >= ? AND s.ordinal < ? ORDER BY h.host, h.port
            """,
            sandbox,
            first,
            before)
        .list(row -> Map.entry(row.text("step_id"), host(row)))
        .forEach(host ->
            hosts.computeIfAbsent(host.getKey(), _ -> new ArrayList<>()).add(host.getValue()));
    List<Step> steps =
        db.select(
                """
                SELECT s.*, p.id AS process_id, p.command, p.exit_code, p.finished_at - p.started_at AS duration_ms,
                n.id AS checkpoint, t.ordinal AS pictured FROM steps s
                LEFT JOIN thumbnails t ON t.step_id = s.id
                LEFT JOIN processes p ON p.step_id = s.id
                LEFT JOIN snapshots n ON n.id = s.after_id AND n.state = 'READY'
                WHERE s.sandbox_id = ? AND s.ordinal >= ? AND s.ordinal < ? ORDER BY s.ordinal DESC
                """,
                sandbox,
                first,
                before)
            .list(row -> view(row, hosts.getOrDefault(row.text("id"), List.of()), paths));
    return new StepPage(steps, first > 1 ? Long.toString(first) : null);
  }

  /**
   * The first few of what the gateway refused a step. A lookup does not say whose it is, so those
   * of later steps count too.
   */
  public static List<Step.Host> refusals(Sql db, StepId step, int limit) {
    return db.select(
            """
            SELECT host, port, allowed, reason FROM steps own
            JOIN steps s ON s.sandbox_id = own.sandbox_id AND s.ordinal >= own.ordinal
            JOIN step_hosts ON step_id = s.id AND NOT allowed AND (port = 0 OR s.id = own.id)
            WHERE own.id = ? GROUP BY host, port, allowed, reason ORDER BY MIN(s.ordinal), host, port LIMIT ?
            """,
            step,
            limit)
        .list(StepTable::host);
  }

  /**
   * The step that ran {@code process}; else that of the latest running foreground command; else the
   * latest.
   */
  static Optional<StepId> responsible(Sql db, SandboxId sandbox, @Nullable ProcessId process) {
    return Optional.ofNullable(process)
        .flatMap(id ->
            db.select("SELECT step_id FROM processes WHERE id = ? AND sandbox_id = ?", id, sandbox)
                .first(Row::asText))
        .or(() ->
            db.select(
                    "SELECT step_id FROM processes WHERE sandbox_id = ? AND NOT drained AND status"
                        + " = 'RUNNING' AND NOT background ORDER BY ordinal DESC LIMIT 1",
                    sandbox)
                .first(Row::asText))
        .or(() ->
            db.select(
                    "SELECT id FROM steps WHERE sandbox_id = ? ORDER BY ordinal DESC LIMIT 1",
                    sandbox)
                .first(Row::asText))
        .map(StepId::new);
  }

  /**
   * Whether the step has room for a host that it does not list yet. Refusals have room of their
   * own.
   */
  static boolean lacks(Sql db, StepId step, Step.Host host) {
    return db.select(
            """
            SELECT COUNT(*) < ? AND COUNT(*) FILTER (WHERE host = ? AND port = ?) = 0
            FROM step_hosts WHERE allowed = ? AND step_id = ?
            """,
            MAX_HOSTS,
            host.host(),
            host.port(),
            host.allowed(),
            step)
        .one(Row::asFlag);
  }

  static void addHost(Sql db, StepId step, Step.Host host) {
    db.execute(
        "INSERT INTO step_hosts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        step,
        host.host(),
        host.port(),
        host.allowed(),
        host.reason());
  }

  private static Step.Host host(Row row) {
    return new Step.Host(
        row.text("host"), (int) row.number("port"), row.flag("allowed"), row.textOrNull("reason"));
  }

  private static Step view(Row row, List<Step.Host> hosts, int paths) {
    return new Step(
        row.text("id"),
        row.instant("taken_at"),
        row.text("kind"),
        row.text("summary"),
        row.textOrNull("note"),
        row.flagOrNull("ok"),
        row.text("actor"),
        row.textOrNull("process_id"),
        paths == Integer.MAX_VALUE && row.text("summary").endsWith("…")
            ? row.textOrNull("command")
            : null,
        row.integerOrNull("exit_code"),
        row.numberOrNull("duration_ms"),
        hosts,
        row.textOrNull("checkpoint"),
        row.flagOrNull("exact"),
        row.orNull(
            "changes", json -> shortened(Json.MAPPER.readValue(json, FileChanges.class), paths)),
        row.numberOrNull("pictured") == null ? null : true);
  }

  private static FileChanges shortened(FileChanges all, int paths) {
    UnaryOperator<List<String>> first = list -> list.stream().limit(paths).toList();
    return new FileChanges(
        first.apply(all.added()),
        first.apply(all.modified()),
        first.apply(all.deleted()),
        all.total());
  }
}
