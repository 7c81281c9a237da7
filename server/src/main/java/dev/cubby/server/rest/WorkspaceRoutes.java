package dev.cubby.server.rest;

import dev.cubby.core.workspace.Workspaces;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.WorkspaceList;
import dev.cubby.sdk.WorkspaceRequest;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of workspaces. */
final class WorkspaceRoutes {
  private WorkspaceRoutes() {}

  record Patience(
      @Doc("Seconds to wait (default 45). After that the call returns and the work goes on.")
          @Nullable Double waitSec) {}

  static List<Route> of(Workspaces workspaces) {
    return List.of(
        Route.of(
                "POST /v1/workspaces",
                "createWorkspace",
                "Make an empty workspace, or get the one with this name.")
            .body(WorkspaceRequest.class)
            .returns(
                Workspace.class,
                call -> workspaces.create(call.caller(), call.body(WorkspaceRequest.class))),
        Route.of(
                "GET /v1/workspaces",
                "listWorkspaces",
                "List the project's workspaces, newest first.")
            .returns(WorkspaceList.class, call -> workspaces.list(call.caller())),
        Route.of(
                "GET /v1/workspaces/{workspace}",
                "getWorkspace",
                "Describe a workspace, by its id or name.")
            .returns(
                Workspace.class,
                call -> workspaces.describe(call.caller(), call.path("workspace"))),
        Route.of(
                "POST /v1/workspaces/{workspace}/archive",
                "archiveWorkspace",
                "Compress a retained workspace and free its disk. Safe to repeat. Needs the scope"
                    + " admin.")
            .query(Patience.class)
            .returns(
                Workspace.class,
                call ->
                    workspaces.archive(
                        call.caller(),
                        call.path("workspace"),
                        call.query(Patience.class).waitSec())),
        Route.of(
                "POST /v1/workspaces/{workspace}/restore",
                "restoreWorkspace",
                "Make an archived workspace usable again. Safe to repeat. Needs the scope admin.")
            .query(Patience.class)
            .returns(
                Workspace.class,
                call ->
                    workspaces.restore(
                        call.caller(),
                        call.path("workspace"),
                        call.query(Patience.class).waitSec())),
        Route.of(
                "DELETE /v1/workspaces/{workspace}",
                "deleteWorkspace",
                "Delete a workspace that no sandbox has, with its files. Needs the scope admin.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    workspaces.delete(
                        call.caller(), call.path("workspace"), call.query(DryRun.class).isSet())));
  }
}
