package dev.cubby.server.rest;

import dev.cubby.core.build.Builds;
import dev.cubby.core.toolchain.Toolchains;
import dev.cubby.sdk.BuildCache;
import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.ToolchainList;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of builds, their cache, and toolchains. */
final class BuildRoutes {
  private BuildRoutes() {}

  static List<Route> of(Builds builds, Toolchains toolchains) {
    return List.of(
        Route.of(
                "POST /v1/sandboxes/{id}/builds",
                "build",
                "Run a build, or restore what the same build made before. Follow it as a command.")
            .body(BuildRequest.class)
            .returns(
                ExecResult.class,
                call -> builds.build(call.caller(), call.sandbox(), call.body(BuildRequest.class))),
        Route.of("GET /v1/build-cache", "getBuildCache", "Count the project's cached builds.")
            .returns(BuildCache.class, call -> builds.cache().usage(call.caller())),
        Route.of("DELETE /v1/build-cache", "clearBuildCache", "Delete the project's cached builds.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call -> builds.cache().clear(call.caller(), call.query(DryRun.class).isSet())),
        Route.of("GET /v1/toolchains", "listToolchains", "List what a start can add to its image.")
            .returns(ToolchainList.class, call -> toolchains.list(call.caller())));
  }
}
