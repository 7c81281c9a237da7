package dev.cubby.server.rest;

import dev.cubby.core.network.Networks;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import java.util.List;

/** The routes of egress rules. */
final class EgressRoutes {
  private EgressRoutes() {}

  static List<Route> of(Networks networks) {
    return List.of(
        Route.of(
                "GET /v1/project/egress",
                "getProjectEgress",
                "Show where the project's sandboxes may connect.")
            .returns(EgressRules.class, call -> networks.ofProject(call.caller())),
        Route.of(
                "POST /v1/project/egress",
                "setProjectEgress",
                "Replace the project's rules, also for running sandboxes. Needs the scope admin.")
            .body(EgressRules.class)
            .returns(
                EgressRules.class,
                call -> networks.setForProject(call.caller(), call.body(EgressRules.class))),
        Route.of(
                "GET /v1/sandboxes/{id}/egress",
                "getEgress",
                "Show a sandbox's rules and its project's.")
            .returns(Egress.class, call -> networks.ofSandbox(call.caller(), call.sandbox())),
        Route.of(
                "POST /v1/sandboxes/{id}/egress",
                "setEgress",
                "Replace a sandbox's own rules. Its project's go on holding.")
            .body(EgressRules.class)
            .returns(
                Egress.class,
                call ->
                    networks.setForSandbox(
                        call.caller(), call.sandbox(), call.body(EgressRules.class))));
  }
}
