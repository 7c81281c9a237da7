package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.sandbox.Running;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.TerminalSize;
import java.time.Duration;

/** A caller's hold on a command whose output it streams. Safe for many threads. */
public final class Attachment {
  /** A pipe or terminal holds back its writer for as long as it likes; this only bounds a leak. */
  static final Duration INPUT_PATIENCE = Duration.ofDays(1);

  private final Context context;
  private final Running sandbox;
  private final ProcessRow process;

  Attachment(Context context, Running sandbox, ProcessRow process) {
    this.context = context;
    this.sandbox = sandbox;
    this.process = process;
  }

  public ProcessId id() {
    return process.id();
  }

  /** Blocks while the command does not read. Input for a command that has ended is dropped. */
  public void write(byte[] input, boolean close) {
    sandbox.guest().write(process.id(), input, close, INPUT_PATIENCE);
  }

  public void resize(TerminalSize size) {
    sandbox.guest().resize(process.id(), Planner.check(size));
  }

  /** Ends the command and its children. */
  public void stop() {
    sandbox.guest().stop(process.id(), Planner.KILL_GRACE);
  }

  /** Waits for the command to end. Its sink has had all its output by then. */
  public ExecResult await(Duration patience) {
    ProcessRow latest =
        context
            .hints()
            .await(
                process.id(),
                patience,
                () -> context.store().read(db -> ProcessTable.reread(db, process)),
                row -> !row.isRunning());
    return Results.bare(
        sandbox.row(), latest, Results.Remarks.onStart(sandbox, null), context.now());
  }
}
