package dev.cubby.core.screen;

import dev.cubby.core.call.Context;
import dev.cubby.core.http.Duplex;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;

/**
 * Connects people to sandboxes' screens, in VNC's protocol. Watching starts, wakes and renews
 * nothing. Control is a step, and is activity while the mouse or keyboard is in use.
 */
public final class LiveScreens {
  private static final String SOCKET = "/run/cubby/screen/vnc";
  private static final int MAX_LINKS = 16;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Keys keys;
  private final Thumbnails thumbnails;
  private final Map<ScreenLink, Holder> links = new ConcurrentHashMap<>();

  private record Holder(SandboxId sandbox, BooleanSupplier stillAllowed) {}

  public LiveScreens(Context context, Sandboxes sandboxes, Keys keys, Thumbnails thumbnails) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.keys = keys;
    this.thumbnails = thumbnails;
  }

  public static void requireScreen(SandboxRow sandbox) {
    if (!sandbox.image().hasScreen()) {
      throw CubbyException.invalid(
          "Sandbox %s has no screen or browser, since its image is %s."
              .formatted(sandbox.id(), sandbox.image().name()),
          "Start a sandbox with the image default.");
    }
  }

  /** It lasts for as long as the caller would be let in again. Close the result. */
  public Duplex open(Caller caller, String reference, boolean control) {

    return open(
        caller,
        reference,
        control,
        () -> keys.stillAllows(caller, control ? Scope.WRITE : Scope.READ));
  }

  public Duplex open(
      Caller caller, String reference, boolean control, BooleanSupplier stillAllowed) {
    Desk desk =
        Desk.in(
            control ? sandboxes.use(caller, reference) : sandboxes.awake(caller, reference),
            context);
    SandboxRow sandbox = desk.sandbox().row();
    if (links.values().stream().filter(holder -> holder.sandbox().equals(sandbox.id())).count()
        >= MAX_LINKS) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This screen has its limit of %d viewers.".formatted(MAX_LINKS),
          "Close it in another tab.");
    }
    if (control) {
      var _ = new Display(desk).size(); // Starts it.
    }
    SocketChannel channel =
        desk.sandbox()
            .guest()
            .dial(SOCKET)
            .orElseThrow(() ->
                new CubbyException(
                    ErrorCode.CONFLICT,
                    "The screen is off.",
                    "It comes on when a program opens a window, or when you take control."));
    try {
      ScreenLink link =
          new ScreenLink(channel, control, control ? begin(caller, sandbox) : () -> {});
      links.put(link, new Holder(sandbox.id(), stillAllowed));
      return link;
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(channel);
      throw e;
    }
  }

  /**
   * Counts use as activity, and ends the links that have lost their right or their sandbox. Call it
   * often.
   */
  public void sweep() {
    links.keySet().removeIf(ScreenLink::isClosed);
    links.forEach((link, holder) -> {
      if (!holder.stillAllowed().getAsBoolean()
          || store
              .read(db -> SandboxTable.find(db, holder.sandbox()))
              .flatMap(found -> Running.of(context, found))
              .isEmpty()) {
        link.close();
      } else if (link.takeUse()) {
        store.change(db -> SandboxTable.touch(db, holder.sandbox(), context.now()));
      }
    });
  }

  /** Records the step, and returns what ends it. */
  private Runnable begin(Caller caller, SandboxRow sandbox) {
    StepId step =
        store.write(db -> {
          SandboxTable.touch(db, sandbox.id(), context.now());
          return StepTable.add(
                  db,
                  sandbox.id(),
                  NewStep.begun(NewStep.Kind.CONTROL, caller.name(), "Use the screen"),
                  context.now())
              .id();
        });
    return () -> {
      store.settle(db -> StepTable.finish(db, step, true));
      context.hints().changed(StepDisks.DUE);
      thumbnails.after(sandbox, step);
    };
  }
}
