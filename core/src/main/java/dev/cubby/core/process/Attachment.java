package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.sandbox.Running;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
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
  private final Tap tap;
  private volatile boolean revoked;

  Attachment(Context context, Running sandbox, ProcessRow process, Tap tap) {
    this.tap = tap;
    this.context = context;
    this.sandbox = sandbox;
    this.process = process;
  }

  public ProcessId id() {
    return process.id();
  }

  /** Blocks while the command does not read. Input for a command that has ended is dropped. */
  public void write(byte[] input, boolean close) {
    requireUnrevoked();
    sandbox.guest().write(process.id(), input, close, INPUT_PATIENCE);
  }

  public void resize(TerminalSize size) {
    requireUnrevoked();
    sandbox.guest().resize(process.id(), Planner.check(size));
  }

  /** Ends the command and its children. */
  public void stop() {
    sandbox.guest().stop(process.id(), Planner.KILL_GRACE);
  }

  /**
   * Waits for the command to end. Its sink has had all its output by then.
   *
   * @throws CubbyException {@code UNAVAILABLE} if the sink has missed some, {@code FORBIDDEN} once
   *     the caller has lost access
   */
  public ExecResult await(Duration patience) {
    ProcessRow latest =
        context
            .hints()
            .await(
                process.id(),
                patience,
                () -> context.store().read(db -> ProcessTable.reread(db, process)),
                row -> revoked || !row.isRunning());
    requireUnrevoked();
    if (!tap.hasHadAllBefore(latest.end())) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Some of the command's output could not be delivered.",
          "Do not use what arrived. Read the log of %s, or run it again.".formatted(process.id()));
    }
    return Results.bare(
        sandbox.row(), latest, new Results.Remarks(sandbox.notice(), null), context.now());
  }

  boolean hasEnded() {
    return context
        .store()
        .read(db -> ProcessTable.find(db, process.sandbox(), process.id()))
        .filter(ProcessRow::isRunning)
        .isEmpty();
  }

  /** The caller is cut off here, since a guest can be slow to stop the command, or refuse to. */
  void revoke() {
    revoked = true;
    tap.shut();
    context.hints().changed(process.id());
    context.background().execute(this::stop);
  }

  static CubbyException revocation() {
    return new CubbyException(
        ErrorCode.FORBIDDEN,
        "The key, session or membership of this connection has ended, or may no longer write.",
        "Sign in again, or ask the owner for access.");
  }

  private void requireUnrevoked() {
    if (revoked) {
      throw revocation();
    }
  }
}
