package dev.cubby.server.rest;

import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.SnapshotList;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of a project's named snapshots. */
final class SnapshotRoutes {
  private SnapshotRoutes() {}

  static List<Route> of(NamedSnapshots snapshots) {
    return List.of(
        Route.of(
                "GET /v1/snapshots",
                "listSnapshots",
                "List the project's named snapshots, newest first.")
            .returns(SnapshotList.class, call -> snapshots.list(call.caller())),
        Route.of(
                "GET /v1/snapshots/{snapshot}",
                "getSnapshot",
                "Describe a snapshot or a checkpoint.")
            .returns(
                Snapshot.class, call -> snapshots.describe(call.caller(), call.path("snapshot"))),
        Route.of(
                "DELETE /v1/snapshots/{snapshot}",
                "deleteSnapshot",
                "Delete a named snapshot. Sandboxes that started from it keep their files.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    snapshots.delete(
                        call.caller(), call.path("snapshot"), call.query(DryRun.class).isSet())));
  }
}
