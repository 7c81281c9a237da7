package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Records a command that did not have to run, so that it can be read like one that did. */
public final class Replays {
  private final Context context;
  private final Store store;
  private final OutputLog log;

  /** An earlier run's output. */
  public interface Recording {
    /** The next few pieces; none at the end. */
    List<ProcessEvent.Output> next() throws IOException;
  }

  public Replays(Context context) {
    this.context = context;
    this.store = context.store();
    this.log = new OutputLog(context.settings());
  }

  /** Ends an open step as a command that succeeded, with {@code remark} in its result. */
  public ExecResult finish(
      Running sandbox,
      StepTable.Added step,
      Instant began,
      String command,
      String remark,
      Recording output)
      throws IOException {
    ProcessRow process =
        store.write(db -> {
          ProcessRow row =
              ProcessTable.insert(
                  db,
                  ProcessId.random(),
                  sandbox.row().id(),
                  step,
                  command,
                  false,
                  context.holder(),
                  began);
          ProcessTable.explain(db, row.id(), remark);
          ProcessTable.finish(db, row, ProcessStatus.EXITED, 0, false, context.now());
          ProcessTable.markDrained(db, row.id());
          if (sandbox.notice() != null) {
            SandboxTable.clearNotice(db, sandbox.row());
          }
          return row;
        });
    OutputCursor end = OutputCursor.START;
    for (var pieces = output.next(); !pieces.isEmpty(); pieces = output.next()) {
      end = append(process, end, pieces);
    }
    Results.Remarks remarks = new Results.Remarks(sandbox.notice(), null);
    return store.read(db ->
        Results.withOutput(
            db, sandbox.row(), ProcessTable.reread(db, process), null, remarks, context.now()));
  }

  private OutputCursor append(
      ProcessRow process, OutputCursor from, List<ProcessEvent.Output> pieces) {
    return store.write(db -> log.append(db, process, from, pieces));
  }
}
