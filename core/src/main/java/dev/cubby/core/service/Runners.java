package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Wiring;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Scope;
import java.util.Objects;

/** Gives each service that names a version a sandbox of its own, for as long as it wants one. */
final class Runners {
  private final Context context;
  private final Sandboxes sandboxes;
  private final ServiceBook book;

  Runners(Context context, Sandboxes sandboxes, ServiceBook book) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.book = book;
  }

  /** For a transaction that finds its service changed. */
  static CubbyException overtaken() {
    return new CubbyException(
        ErrorCode.CONFLICT, "The service was changed meanwhile.", "Nothing needs doing.");
  }

  void start(ServiceRow service) {
    Spec.Release release = requireNonNull(service.spec().version());
    SnapshotId snapshot = new SnapshotId(release.snapshot());
    VersionTable.Recipe recipe =
        context
            .store()
            .read(db -> VersionTable.find(db, snapshot))
            .orElseThrow(() ->
                CubbyException.notFound(
                    "The version %s has been deleted.".formatted(release.name()),
                    "Wire the service to another."))
            .recipe();
    Wiring.Fitting own =
        book.fitting(recipe.services(), recipe.environment()).and(recipe.provisions());
    sandboxes
        .branches()
        .startFrom(
            cubby(service.project()),
            context
                .store()
                .read(db -> SnapshotTable.find(db, snapshot))
                .orElseThrow(() -> SnapshotTable.gone(snapshot)),
            "Run %s for %s".formatted(release.name(), service.sandbox()),
            recipe.resources(),
            Objects.requireNonNullElse(recipe.isolation(), Isolation.CONTAINER),
            new Wiring.Asked(
                recipe.env(),
                (db, runner) -> {
                  if (!RunTable.setRunner(db, service, runner)) {
                    throw overtaken();
                  }
                  own.apply(db, runner);
                }));
  }

  void collect() {
    for (SandboxRow runner :
        context.store().read(db -> RunTable.unwantedRunners(db, context.holder()))) {
      sandboxes.stop(cubby(runner.project()), runner.id().value(), false);
    }
  }

  private static Caller cubby(ProjectId project) {
    return new Caller(project, NewStep.CUBBY, Scope.WRITE, null);
  }
}
