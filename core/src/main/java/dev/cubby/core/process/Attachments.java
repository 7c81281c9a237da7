package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.Scope;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Starts attached commands, such as terminals, and takes each from a caller who loses access. */
public final class Attachments {
  private final Context context;
  private final Sandboxes sandboxes;
  private final Keys keys;
  private final Planner planner;
  private final Starter starter;
  private final Map<Attachment, Caller> open = new ConcurrentHashMap<>();

  Attachments(Context context, Sandboxes sandboxes, Keys keys, Planner planner, Starter starter) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.keys = keys;
    this.planner = planner;
    this.starter = starter;
  }

  /** Runs a command whose whole output goes to {@code sink}, however much the log keeps. */
  public Attachment open(Caller caller, String reference, ExecRequest request, OutputSink sink) {
    caller.require(Scope.WRITE);
    if (!keys.stillAllows(caller, Scope.WRITE)) { // Its socket may have been opened a while ago.
      throw Attachment.revocation();
    }
    Running sandbox = sandboxes.use(caller, reference);
    Tap tap = new Tap(sink, request.terminal() != null);
    ProcessRow process =
        starter.start(
            caller, sandbox, planner.plan(sandbox.row(), request, true), tap, Harness.NONE);
    Attachment attachment = new Attachment(context, sandbox, process, tap);
    open.put(attachment, caller);
    return attachment;
  }

  /** Call it often. */
  public void sweep() {
    open.keySet().removeIf(Attachment::hasEnded);
    open.forEach((attachment, caller) -> {
      if (!keys.stillAllows(caller, Scope.WRITE)) {
        open.remove(attachment);
        attachment.revoke();
      }
    });
  }
}
