package dev.cubby.server.rest;

import dev.cubby.core.environment.Environments;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.EnvironmentList;
import dev.cubby.sdk.Removal;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of environments. */
final class EnvironmentRoutes {
  private EnvironmentRoutes() {}

  static List<Route> of(Environments environments) {
    return List.of(
        Route.of("GET /v1/environments", "listEnvironments", "List the project's environments.")
            .returns(EnvironmentList.class, call -> environments.list(call.caller())),
        Route.of(
                "POST /v1/environments",
                "setEnvironment",
                "Make an environment, or replace the one of that name. It needs an owner's key.")
            .body(Environment.class)
            .returns(
                Environment.class,
                call -> environments.set(call.caller(), call.body(Environment.class))),
        Route.of(
                "DELETE /v1/environments/{environment}",
                "deleteEnvironment",
                "Delete an environment. Its sandboxes lose its endpoints.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    environments.delete(
                        call.caller(),
                        call.path("environment"),
                        call.query(DryRun.class).isSet())));
  }
}
