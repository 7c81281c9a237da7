package dev.cubby.core.toolchain;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Store;
import dev.cubby.core.toolchain.AttemptTable.Attempt;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Lets all who want one image share one attempt to build it, whichever server they ask. */
final class Attempts {
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  /** An ended attempt stays this long, for those who waited to read its outcome. */
  private static final Duration KEPT = Duration.ofMinutes(1);

  private static final Problem BROKEN =
      new Problem(
          ErrorCode.INTERNAL,
          "A toolchain's build failed inside Cubby.",
          "Try again; if it fails again, ask the owner to read the server's log.");

  private final Context context;
  private final Store store;
  private final Workshop workshop;

  Attempts(Context context, Workshop workshop) {
    this.context = context;
    this.store = context.store();
    this.workshop = workshop;
  }

  /**
   * Has {@code recipe} run over {@code below}, which gives {@code blend}. Throws if that fails, and
   * returns without the image if the server that was building it has died.
   */
  void await(
      ProjectId project, Blend blend, Image below, Recipe recipe, Consumer<String> progress) {
    String id = Ids.randomText(10);
    Attempt own =
        new Attempt(
            id,
            project,
            "Add the toolchain %s to %s (attempt %s)".formatted(recipe.name(), below.name(), id),
            "Building the toolchain %s, which is done once.".formatted(recipe.name()),
            false,
            null);
    Optional<Attempt> attempt =
        store.write(db ->
            ToolchainTable.has(db, project, blend)
                ? Optional.empty()
                : AttemptTable.claim(db, own, blend.key(), context.holder()));
    if (attempt.filter(own::equals).isPresent()) {
      context.background().execute(() -> make(own, blend, below, recipe));
    }
    while (attempt.isPresent() && !attempt.get().ended()) {
      progress.accept(attempt.get().progress());
      attempt = reread(attempt.get().id());
    }
    Problem failure = attempt.map(Attempt::failure).orElse(null);
    if (failure != null) {
      throw new CubbyException(failure.code(), failure.message(), failure.next());
    }
  }

  /** Gives up what this server had begun before it was restarted. */
  void recover() {
    store.settle(db -> AttemptTable.endOrphans(db, context.holder(), context.now()));
    context.background().execute(this::sweep);
  }

  /** Stops the sandboxes of attempts that have ended or lost their server. */
  void sweep() {
    store.settle(db -> AttemptTable.endOrphans(db, "", context.now()));
    for (Attempt attempt : store.read(AttemptTable::ended)) {
      dismiss(attempt);
      store.change(db -> AttemptTable.forget(db, attempt, context.now().minus(KEPT)));
    }
  }

  private Optional<Attempt> reread(String id) {
    return context
        .hints()
        .await(
            id,
            LOOK_AGAIN,
            () -> store.read(db -> AttemptTable.find(db, id)),
            attempt -> attempt.map(Attempt::ended).orElse(true));
  }

  private void make(Attempt attempt, Blend blend, Image below, Recipe recipe) {
    Optional<Problem> failure = Optional.of(BROKEN);
    try {
      Image image =
          workshop.build(
              new Workshop.Job(attempt.project(), attempt.goal(), below, recipe, blend.name()),
              words -> store.change(db -> AttemptTable.setProgress(db, attempt.id(), words)));
      store.change(db ->
          ToolchainTable.insert(db, new ToolchainTable.Built(attempt.project(), blend, image)));
      failure = Optional.empty();
    } catch (CubbyException e) {
      failure = Optional.of(e.problem());
    } finally {
      if (!Thread.currentThread().isInterrupted()) { // Otherwise the next server builds it.
        end(attempt, failure);
      }
    }
  }

  private void end(Attempt attempt, Optional<Problem> failure) {
    try {
      dismiss(attempt);
    } finally {
      store.settle(db -> AttemptTable.end(db, attempt.id(), failure.orElse(null), context.now()));
      context.hints().changed(attempt.id());
    }
  }

  private void dismiss(Attempt attempt) {
    store
        .read(db -> AttemptTable.builder(db, attempt))
        .ifPresent(builder -> workshop.stop(attempt.project(), builder));
  }
}
