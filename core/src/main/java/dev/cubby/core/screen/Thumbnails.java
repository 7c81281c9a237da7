package dev.cubby.core.screen;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.artifact.Picture;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.process.Onlooker;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a small picture with each step after which the screen looks different. It works beside the
 * caller's path, so of steps that follow each other quickly only the last may get one.
 */
public final class Thumbnails implements Onlooker {
  private static final Logger LOG = LoggerFactory.getLogger(Thumbnails.class);
  private static final int KEPT_PER_SANDBOX = 200;
  private static final int MAX_BYTES = 128 << 10;

  /** A program that a step has started may need this long to open its window. */
  private static final Duration SECOND_LOOK = Duration.ofSeconds(2);

  private final Context context;
  private final Store store;
  private final ConcurrentMap<SandboxId, Due> due = new ConcurrentHashMap<>();

  /** Told apart by {@code number}, since one step may be due twice. */
  private record Due(StepId step, boolean seen, long number) {}

  public Thumbnails(Context context) {
    this.context = context;
    this.store = context.store();
  }

  @Override
  public void after(SandboxRow sandbox, StepId step) {
    if (sandbox.image().hasScreen()) {
      queue(sandbox, new Due(step, false, System.nanoTime()));
    }
  }

  /** As {@link #after}, with the first look taken before the caller can begin another step. */
  void now(SandboxRow sandbox, StepId step) {
    var _ = look(sandbox.id(), step);
    queue(sandbox, new Due(step, true, System.nanoTime()));
  }

  private void queue(SandboxRow sandbox, Due step) {
    if (due.put(sandbox.id(), step) == null) {
      context.background().execute(() -> watch(sandbox.id()));
    } else {
      context.hints().changed(subject(sandbox.id()));
    }
  }

  /** The JPEG of a step. */
  public byte[] read(Caller caller, String reference, String step) {
    return store.read(db -> {
      SandboxId sandbox = SandboxTable.require(db, caller.project(), reference).id();
      return db.select(
              "SELECT jpeg FROM thumbnails WHERE step_id = ? AND sandbox_id = ?",
              new StepId(step.strip()),
              sandbox)
          .first(row -> row.bytes("jpeg"))
          .orElseThrow(() ->
              CubbyException.notFound(
                  "Sandbox %s has no thumbnail of the step %s.".formatted(sandbox, step.strip()),
                  "Choose a step that has thumbnail: true. The latest %d are kept."
                      .formatted(KEPT_PER_SANDBOX)));
    });
  }

  private void watch(SandboxId sandbox) {
    try {
      Due current;
      do {
        current = requireNonNull(due.get(sandbox));
        lookTwice(sandbox, current);
      } while (!due.remove(sandbox, current));
    } catch (RuntimeException e) {
      due.remove(sandbox);
      throw e;
    }
  }

  /** While the screen is off, a run of steps costs one question to the guest in each pause. */
  private void lookTwice(SandboxId sandbox, Due current) {
    boolean on = current.seen() || look(sandbox, current.step());
    Object bell = on ? subject(sandbox) : current;
    boolean overtaken =
        context
            .hints()
            .await(
                bell, SECOND_LOOK, () -> !current.equals(due.get(sandbox)), newer -> on && newer);
    if (!overtaken && !store.read(db -> isFollowed(db, current.step()))) {
      var _ = look(sandbox, current.step());
    }
  }

  /** Returns whether the screen is on. */
  private boolean look(SandboxId sandbox, StepId step) {
    Optional<Desk> desk =
        store
            .read(db -> SandboxTable.find(db, sandbox))
            .flatMap(found -> Running.of(context, found))
            .map(running -> Desk.in(running, context))
            .filter(Desk::isOn);
    try {
      desk.map(on -> new Display(on).thumbnail())
          .filter(jpeg ->
              jpeg.length <= MAX_BYTES
                  && Picture.of(jpeg)
                      .filter(picture -> picture.type().equals("image/jpeg"))
                      .isPresent())
          .ifPresent(jpeg -> store.change(db -> keepIfNew(db, sandbox, step, jpeg)));
    } catch (CubbyException e) {
      LOG.debug("Step {} gets no thumbnail", step, e);
    }
    return desk.isPresent();
  }

  /** Whether a later step may be what changes the screen now. That one gets its own look. */
  private static boolean isFollowed(Sql db, StepId step) {
    return db.select(
            """
            SELECT EXISTS (SELECT 1 FROM steps s JOIN steps later ON later.sandbox_id = s.sandbox_id
              AND later.ordinal > s.ordinal WHERE s.id = ?
              AND (later.kind = 'shot' OR (later.writes AND later.kind IN ('exec', 'build', 'input', 'cdp'))))
            """,
            step)
        .one(Row::asFlag);
  }

  private static void keepIfNew(Sql db, SandboxId sandbox, StepId step, byte[] jpeg) {
    boolean same =
        db.select(
                "SELECT jpeg FROM thumbnails WHERE sandbox_id = ? ORDER BY ordinal DESC LIMIT 1",
                sandbox)
            .first(row -> Arrays.equals(row.bytes("jpeg"), jpeg))
            .orElse(false);
    if (!same && !isFollowed(db, step)) {
      db.execute(
          """
          INSERT INTO thumbnails SELECT id, sandbox_id, ordinal, ? FROM steps WHERE id = ?
          ON CONFLICT (step_id) DO UPDATE SET jpeg = excluded.jpeg
          """,
          jpeg,
          step);
      db.execute(
          """
          DELETE FROM thumbnails WHERE sandbox_id = ? AND ordinal <= (
            SELECT ordinal FROM thumbnails WHERE sandbox_id = ? ORDER BY ordinal DESC LIMIT 1 OFFSET ?)
          """,
          sandbox,
          sandbox,
          KEPT_PER_SANDBOX);
    }
  }

  private static String subject(SandboxId sandbox) {
    return "thumbnails of " + sandbox;
  }
}
