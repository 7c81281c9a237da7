package dev.cubby.server.rest;

import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.StepPage;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The routes of sandboxes and their steps. */
final class SandboxRoutes {
  private SandboxRoutes() {}

  record Paging(@Doc("The cursor of the page before.") @Nullable String cursor) {}

  record DryRun(@Doc("Only say what would be lost.") @Nullable Boolean dryRun) {
    boolean isSet() {
      return Objects.equals(dryRun, true);
    }
  }

  static List<Route> of(Sandboxes sandboxes) {
    return List.of(
        Route.of(
                "POST /v1/sandboxes",
                "startSandbox",
                "Start a sandbox; or get the one that this key made, or the unfinished one with"
                    + " this name and goal.")
            .body(StartRequest.class)
            .returns(
                Sandbox.class,
                call -> sandboxes.start(call.caller(), call.body(StartRequest.class))),
        Route.of(
                "GET /v1/sandboxes",
                "listSandboxes",
                "List the project's sandboxes, newest first. This is not activity.")
            .query(SandboxQuery.class)
            .returns(
                SandboxPage.class,
                call -> sandboxes.list(call.caller(), call.query(SandboxQuery.class))),
        Route.of(
                "GET /v1/sandboxes/{id}",
                "getSandbox",
                "Describe a sandbox, with its usage and last 30 steps. This is not activity.")
            .returns(Sandbox.class, call -> sandboxes.status(call.caller(), call.sandbox())),
        Route.of(
                "DELETE /v1/sandboxes/{id}",
                "stopSandbox",
                "End a sandbox from any state and delete its files, unless they are a workspace."
                    + " Safe to repeat.")
            .query(DryRun.class)
            .returns(
                StopResult.class,
                call ->
                    sandboxes.stop(
                        call.caller(), call.sandbox(), call.query(DryRun.class).isSet())),
        Route.of(
                "POST /v1/sandboxes/{id}/renew",
                "renewSandbox",
                "Move a sandbox's deadlines. With no fields, this only counts as activity.")
            .body(RenewRequest.class)
            .returns(
                Sandbox.class,
                call ->
                    sandboxes.renew(call.caller(), call.sandbox(), call.body(RenewRequest.class))),
        Route.of(
                "GET /v1/sandboxes/{id}/steps",
                "listSteps",
                "Page through a sandbox's timeline, newest first, 50 to a page.")
            .query(Paging.class)
            .returns(
                StepPage.class,
                call ->
                    sandboxes.steps(
                        call.caller(), call.sandbox(), call.query(Paging.class).cursor())));
  }
}
