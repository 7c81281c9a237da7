package dev.cubby.core.preview;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.log.Journal;
import dev.cubby.core.log.Origin;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.SceneRequest;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What passes between Cubby and the script in previewed pages: their reports, and callers' scenes.
 */
public final class Pages {
  /** How often a page is asked whether it is still there. */
  public static final Duration HEARTBEAT = Duration.ofSeconds(10);

  private static final int MAX_JS = 100_000;

  /** Covers a page that is being reloaded, or has just been opened. */
  private static final Duration PAGE_WAIT = Duration.ofSeconds(2);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Journal journal;
  private final Doors doors;
  private final Room room;

  public Pages(Context context, Sandboxes sandboxes, Previews previews, Journal journal) {
    this.doors = previews.doors();
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.journal = journal;
    this.room = new Room(context.settings());
  }

  /** Forgets the pages that were connected to this server before it was restarted. */
  public void recover() {
    store.change(db -> PageTable.closeAll(db, context.holder()));
  }

  /**
   * Close the result. A reviewer's page runs no scene, whose code and value are not theirs to see
   * or make up.
   *
   * @param age how long the page has been open; null for a frame within the app, which runs no
   *     scene
   */
  public OpenPage open(Preview preview, @Nullable Duration age) {
    SandboxId sandbox = preview.service().sandbox();
    room.take(sandbox);
    OpenPage page = new OpenPage(context, doors, room, preview);
    try {
      if (age != null && !preview.isForReview()) {
        store.change(db ->
            PageTable.open(
                db, page.id(), sandbox, context.holder(), context.now().minus(age), context.now()));
        context.hints().changed(sandbox);
      }
      return page;
    } catch (RuntimeException e) {
      room.giveBack(sandbox);
      throw e;
    }
  }

  /**
   * Charges a request of the script to its sandbox's room, until the result is run. Throws {@code
   * NO_CAPACITY}.
   */
  public Runnable admit(Preview preview) {
    SandboxId sandbox = preview.service().sandbox();
    room.take(sandbox);
    return () -> room.giveBack(sandbox);
  }

  public void report(Preview preview, List<LogBatch.Item> entries) {
    ServiceRow service = preview.service();
    journal.add(
        new Origin(
            service.project(), service.sandbox(), LogEntry.Source.PAGE, service.name(), null),
        Journal.drafts(entries));
  }

  /** The code of a scene that is under way, for a page whose policy forbids eval. */
  public Optional<String> code(Preview preview, String scene) {
    return Ids.isId(scene) && !preview.isForReview()
        ? store.read(db -> PageTable.code(db, preview.service().sandbox(), scene))
        : Optional.empty();
  }

  /** Runs JavaScript in the page of this sandbox that was opened last, and waits for its value. */
  public SceneResult scene(Caller caller, String reference, SceneRequest request) {
    caller.require(Scope.WRITE);
    String js = Texts.label("js", request.js(), MAX_JS);
    if (js == null) {
      throw CubbyException.invalid("js is empty.", "Pass an expression such as document.title.");
    }
    Duration wait = Times.wait(context.settings(), request.waitSec());
    SandboxRow sandbox = sandboxes.find(caller, reference);
    sandbox.requireUnfinished();
    String page =
        context
            .hints()
            .await(
                sandbox.id(),
                PAGE_WAIT,
                () ->
                    store.read(db ->
                        PageTable.latest(
                            db, sandbox.id(), context.now().minus(HEARTBEAT.multipliedBy(3)))),
                Optional::isPresent)
            .orElseThrow(() ->
                new CubbyException(
                    ErrorCode.CONFLICT,
                    "No preview page of sandbox %s is open.".formatted(sandbox.id()),
                    "Ask the person to open its webUrl and keep it in view, then call again. A"
                        + " review's page runs no scenes, nor does a service with inject set to"
                        + " false."));
    String scene = Ids.random("scn");
    StepId step =
        store.write(db -> {
          SandboxTable.touch(db, sandbox.id(), caller, context.now());
          PageTable.addScene(db, scene, sandbox.id(), page, js);
          return StepTable.add(
                  db,
                  sandbox.id(),
                  NewStep.begun(NewStep.Kind.SCENE, caller.name(), js),
                  context.now())
              .id();
        });
    context.hints().changed(page);
    try {
      return awaitResult(sandbox.id(), page, scene, wait);
    } finally {
      store.settle(db -> {
        StepTable.finish(
            db,
            step,
            PageTable.result(db, scene).filter(result -> result.error() == null).isPresent());
        PageTable.deleteScene(db, scene);
      });
    }
  }

  private SceneResult awaitResult(SandboxId sandbox, String page, String scene, Duration wait) {
    // In this order, since a page may answer and then leave.
    boolean over =
        context
            .hints()
            .await(
                sandbox,
                wait,
                () ->
                    store.read(db ->
                        !PageTable.isOpen(db, page) || PageTable.result(db, scene).isPresent()),
                done -> done);
    return store
        .read(db -> PageTable.result(db, scene))
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                over
                    ? "The page was closed or left before it gave a value; the code may have run."
                    : "The page gave no value within %s; the code may still run."
                        .formatted(Times.describe(wait)),
                "Check the page with a simple expression. It may show a dialog, or its device may"
                    + " be asleep."));
  }
}
