package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a command's output once, for callers that keep no cursor. The cursor is in the store,
 * so it outlives the server, and polls at the same time share the output without loss.
 */
public final class Polls {
  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  /**
   * How a command stands, and what it has written since the poll before.
   *
   * @param reason why Cubby ended it or lost it
   * @param leftChildren whether it has ended while processes that it started may still run
   * @param more whether further output is waiting
   */
  public record Poll(
      String execId,
      ProcessStatus status,
      @Nullable Integer exitCode,
      @Nullable String reason,
      boolean outOfMemory,
      boolean leftChildren,
      String output,
      boolean more) {}

  private record Look(ProcessRow process, OutputCursor from, Unread unread) {
    boolean advances() {
      return !unread.end().equals(from);
    }
  }

  public Polls(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  /** Waits for new output or the command's end, and takes the output. It wakes a frozen sandbox. */
  public Poll take(Caller caller, String reference, String execId, Duration wait) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    ProcessRow process = Processes.find(store, sandbox, execId);
    if (!process.drained()) {
      sandboxes.thawed(caller, sandbox);
      store.change(db -> SandboxTable.touch(db, sandbox.id(), caller, context.now()));
    }
    long deadline = System.nanoTime() + wait.toNanos();
    while (true) {
      Look look =
          context
              .hints()
              .await(
                  process.id(),
                  Duration.ofNanos(deadline - System.nanoTime()),
                  () -> store.read(db -> look(db, process)),
                  seen -> seen.advances() || !seen.process().isRunning());
      if (!look.advances() || store.write(db -> advance(db, look))) {
        OutputCursor end = look.unread().end();
        return poll(
            look.process(),
            look.unread().text(),
            look.advances() && !end.equals(look.process().end()));
      }
    }
  }

  /** From now on only polling for a command, and not its running, is activity. */
  public void moveToBackground(String execId) {
    store.change(db ->
        db.execute(
            "UPDATE processes SET background = TRUE WHERE id = ? AND status = 'RUNNING'",
            new ProcessId(execId)));
  }

  /** How a command stands. It takes no output and wakes nothing. */
  public Poll peek(Caller caller, String reference, String execId) {
    ProcessRow process = Processes.find(store, sandboxes.find(caller, reference), execId);
    return poll(process, "", !store.read(db -> cursor(db, process)).equals(process.end()));
  }

  private Look look(Sql db, ProcessRow known) {
    OutputCursor from = cursor(db, known); // First, so that it cannot lie beyond the end.
    ProcessRow process = ProcessTable.reread(db, known);
    return new Look(
        process, from, Unread.after(db, process, from, context.settings().get(Settings.LOG)));
  }

  private static OutputCursor cursor(Sql db, ProcessRow process) {
    return db.select("SELECT stdout, stderr FROM poll_cursors WHERE process_id = ?", process.id())
        .first(row -> new OutputCursor(row.number("stdout"), row.number("stderr")))
        .orElse(OutputCursor.START);
  }

  /** False if another poll has taken that output meanwhile. */
  private static boolean advance(Sql db, Look look) {
    return db.execute(
            """
            INSERT INTO poll_cursors VALUES (?, ?, ?) ON CONFLICT (process_id) DO UPDATE
            SET stdout = excluded.stdout, stderr = excluded.stderr
            WHERE poll_cursors.stdout = ? AND poll_cursors.stderr = ?
            """,
            look.process().id(),
            look.unread().end().stdout(),
            look.unread().end().stderr(),
            look.from().stdout(),
            look.from().stderr())
        > 0;
  }

  private static Poll poll(ProcessRow process, String output, boolean more) {
    return new Poll(
        process.id().value(),
        process.status(),
        process.exitCode(),
        process.reason(),
        process.outOfMemory(),
        process.status() == ProcessStatus.EXITED && !process.drained(),
        output,
        more);
  }
}
