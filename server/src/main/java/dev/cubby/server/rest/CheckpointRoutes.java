package dev.cubby.server.rest;

import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.sdk.CheckpointPage;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ForkResult;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.rest.SandboxRoutes.Paging;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of a sandbox's checkpoints. */
final class CheckpointRoutes {
  private CheckpointRoutes() {}

  record Since(
      @Doc("A checkpoint's id, a snapshot's name or a stepId. Default: the sandbox's start.")
          @Nullable String checkpoint) {}

  static List<Route> of(Checkpoints checkpoints) {
    return List.of(
        Route.of(
                "GET /v1/sandboxes/{id}/checkpoints",
                "listCheckpoints",
                "List a sandbox's checkpoints, newest first, 30 to a page.")
            .query(Paging.class)
            .returns(
                CheckpointPage.class,
                call ->
                    checkpoints.list(
                        call.caller(), call.sandbox(), call.query(Paging.class).cursor())),
        Route.of(
                "POST /v1/sandboxes/{id}/checkpoints",
                "saveCheckpoint",
                "Save the disk as it is. With a name, it is a snapshot that outlives the sandbox.")
            .body(SaveRequest.class)
            .returns(
                SaveResult.class,
                call ->
                    checkpoints.save(call.caller(), call.sandbox(), call.body(SaveRequest.class))),
        Route.of(
                "GET /v1/sandboxes/{id}/diff",
                "getDiff",
                "Show what has changed on the disk since a checkpoint. Needs the scope write, as"
                    + " reading a file does.")
            .query(Since.class)
            .returns(
                Diff.class,
                call ->
                    checkpoints.diff(
                        call.caller(), call.sandbox(), call.query(Since.class).checkpoint())),
        Route.of(
                "GET /v1/sandboxes/{id}/steps/{stepId}/diff",
                "getStepDiff",
                "Show what one step changed, while the checkpoints around it are kept. Needs the"
                    + " scope write.")
            .returns(
                Diff.class,
                call -> checkpoints.stepDiff(call.caller(), call.sandbox(), call.path("stepId"))),
        Route.of(
                "POST /v1/sandboxes/{id}/rewind",
                "rewindSandbox",
                "Put the disk back to a checkpoint and end all processes. The sandbox keeps its id,"
                    + " and another rewind undoes this one.")
            .body(RewindRequest.class)
            .returns(
                RewindResult.class,
                call ->
                    checkpoints.rewind(
                        call.caller(), call.sandbox(), call.body(RewindRequest.class))),
        Route.of(
                "POST /v1/sandboxes/{id}/fork",
                "forkSandbox",
                "Start sandboxes with this one's files, while it runs on.")
            .body(ForkRequest.class)
            .returns(
                ForkResult.class,
                call ->
                    checkpoints.fork(call.caller(), call.sandbox(), call.body(ForkRequest.class))));
  }
}
