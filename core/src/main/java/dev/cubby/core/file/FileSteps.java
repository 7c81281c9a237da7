package dev.cubby.core.file;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.sdk.CubbyException;

/** Makes a change to files a step, within the disk's quota. */
final class FileSteps {
  private final Context context;
  private final DiskQuota quota;

  interface Work<T, E extends Exception> {
    T apply(StepId step) throws E;
  }

  FileSteps(Context context, DiskQuota quota) {
    this.context = context;
    this.quota = quota;
  }

  <T, E extends Exception> T record(
      Caller caller, SandboxRow sandbox, NewStep.Kind kind, String summary, Work<T, E> work)
      throws E {
    if (kind != NewStep.Kind.REMOVE) {
      quota.requireRoom(sandbox);
    }
    NewStep begun = NewStep.begun(kind, caller.name(), summary);
    StepId step =
        context.store().write(db -> StepTable.add(db, sandbox.id(), begun, context.now())).id();
    boolean ok = false;
    try {
      T result = work.apply(step);
      ok = true;
      return result;
    } catch (CubbyException e) {
      throw quota.explained(sandbox, e);
    } finally {
      finish(step, ok);
    }
  }

  private void finish(StepId step, boolean ok) {
    context.store().settle(db -> StepTable.finish(db, step, ok));
    context.hints().changed(StepDisks.DUE);
  }
}
