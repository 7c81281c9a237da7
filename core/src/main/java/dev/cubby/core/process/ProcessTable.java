package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ProcessStatus;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of commands. */
final class ProcessTable {
  private static final int MAX_COMMAND = 500;

  /** For a person who reads the timeline. */
  private static final int MAX_STORED_COMMAND = 8000;

  private static final String ORPHANED =
      "NOT drained AND server NOT IN (SELECT name FROM servers WHERE alive_until > ?)";

  private ProcessTable() {}

  static ProcessRow insert(
      Sql db,
      ProcessId id,
      SandboxId sandbox,
      StepTable.Added step,
      String command,
      boolean background,
      String server,
      Instant now) {
    String shown = Texts.abbreviate(command, MAX_COMMAND);
    db.execute(
        """
        INSERT INTO processes (id, sandbox_id, step_id, ordinal, command, background, status, server,
          started_at)
        VALUES (?, ?, ?, ?, ?, ?, 'RUNNING', ?, ?)
        """,
        id,
        sandbox,
        step.id(),
        step.ordinal(),
        Texts.abbreviate(command, MAX_STORED_COMMAND),
        background,
        server,
        now);
    return new ProcessRow(
        id,
        sandbox,
        step.id(),
        shown,
        null,
        background,
        false,
        ProcessStatus.RUNNING,
        null,
        null,
        null,
        false,
        false,
        now,
        null,
        OutputCursor.START);
  }

  static ProcessRow setService(Sql db, ProcessRow process, String service) {
    return db.select(
            "UPDATE processes SET service = ? WHERE id = ? RETURNING *", service, process.id())
        .one(ProcessTable::row);
  }

  /**
   * Forgets a command that has ended, with its output, and returns its step for another to take.
   */
  static Optional<StepTable.Added> vacate(Sql db, SandboxId sandbox, ProcessId id) {
    db.execute(
        "UPDATE sandboxes SET log_bytes = log_bytes - COALESCE((SELECT log_bytes FROM processes"
            + " WHERE id = ? AND drained), 0) WHERE id = ?",
        id,
        sandbox);
    return db.select(
            "DELETE FROM processes WHERE id = ? AND drained RETURNING step_id, ordinal", id)
        .first(row -> new StepTable.Added(new StepId(row.text("step_id")), row.number("ordinal")));
  }

  static Optional<ProcessRow> find(Sql db, SandboxId sandbox, ProcessId id) {
    return db.select("SELECT * FROM processes WHERE id = ? AND sandbox_id = ?", id, sandbox)
        .first(ProcessTable::row);
  }

  static ProcessRow reread(Sql db, ProcessRow process) {
    return find(db, process.sandbox(), process.id())
        .orElseThrow(() ->
            CubbyException.notFound(
                "Command %s did not start.".formatted(process.id()), "Run it again."));
  }

  /** The latest {@code limit} and every earlier one that still has processes, newest first. */
  static List<ProcessRow> recent(Sql db, SandboxId sandbox, int limit) {
    return db.select(
            """
            SELECT * FROM (SELECT * FROM processes WHERE sandbox_id = ? ORDER BY ordinal DESC LIMIT ?) latest
            UNION SELECT * FROM processes WHERE sandbox_id = ? AND NOT drained ORDER BY ordinal DESC
            """,
            sandbox,
            limit,
            sandbox)
        .list(ProcessTable::row);
  }

  /** The commands that {@code server} is to drain. */
  static List<ProcessRow> undrained(Sql db, String server) {
    return db.select("SELECT * FROM processes WHERE NOT drained AND server = ?", server)
        .list(ProcessTable::row);
  }

  static boolean hasOrphans(Sql db, Instant now) {
    return db.select("SELECT EXISTS (SELECT 1 FROM processes WHERE " + ORPHANED + ")", now)
        .one(Row::asFlag);
  }

  /** Gives {@code server} the commands of those that have died. */
  static void adoptOrphans(Sql db, String server, Instant now) {
    db.execute("UPDATE processes SET server = ? WHERE " + ORPHANED, server, now);
  }

  static boolean isDrainedBy(Sql db, ProcessId id, String server) {
    return db.select("SELECT COUNT(*) > 0 FROM processes WHERE id = ? AND server = ?", id, server)
        .one(Row::asFlag);
  }

  static int countUndrained(Sql db, SandboxId sandbox) {
    return db.select("SELECT COUNT(*) FROM processes WHERE sandbox_id = ? AND NOT drained", sandbox)
        .one(Row::asInteger);
  }

  /** Records a command's end, on it and on its step, unless it has ended before. */
  static void finish(
      Sql db,
      ProcessRow process,
      ProcessStatus status,
      @Nullable Integer exitCode,
      boolean sawMemoryKill,
      Instant at) {
    int changed =
        db.execute(
            "UPDATE processes SET status = ?, exit_code = ?, memory_kill = ?, finished_at = ?"
                + " WHERE id = ? AND status = 'RUNNING'",
            status,
            exitCode,
            sawMemoryKill,
            at,
            process.id());
    if (changed > 0) {
      // Being stopped is how a background command is meant to end.
      boolean ok =
          status == ProcessStatus.STOPPED
              ? process.background()
              : status == ProcessStatus.EXITED && Objects.equals(exitCode, 0);
      StepTable.finish(db, process.step(), ok);
    }
  }

  /** Says why a running command is about to end. */
  static void explain(Sql db, ProcessId id, String reason) {
    db.execute("UPDATE processes SET reason = ? WHERE id = ? AND status = 'RUNNING'", reason, id);
  }

  static void setRefusal(Sql db, ProcessId id, String refusal) {
    db.execute("UPDATE processes SET refusal = ? WHERE id = ?", refusal, id);
  }

  static void setTethered(Sql db, ProcessId id, boolean tethered) {
    db.execute("UPDATE processes SET tethered = ? WHERE id = ?", tethered, id);
  }

  static void markDrained(Sql db, ProcessId id) {
    db.execute("UPDATE processes SET drained = TRUE WHERE id = ?", id);
  }

  /** Forgets a command that the guest refused to start. Its step stays, as failed. */
  static void retract(Sql db, ProcessRow process) {
    db.execute("DELETE FROM processes WHERE id = ?", process.id());
    StepTable.finish(db, process.step(), false);
  }

  private static ProcessRow row(Row row) {
    return new ProcessRow(
        new ProcessId(row.text("id")),
        new SandboxId(row.text("sandbox_id")),
        new StepId(row.text("step_id")),
        Texts.abbreviate(row.text("command"), MAX_COMMAND),
        row.textOrNull("service"),
        row.flag("background"),
        row.flag("tethered"),
        ProcessStatus.valueOf(row.text("status")),
        row.textOrNull("reason"),
        row.textOrNull("refusal"),
        row.integerOrNull("exit_code"),
        row.flag("memory_kill"),
        row.flag("drained"),
        row.instant("started_at"),
        row.instantOrNull("finished_at"),
        new OutputCursor(row.number("stdout_end"), row.number("stderr_end")));
  }
}
