package dev.cubby.server.rest;

import dev.cubby.core.sandbox.Rests;
import dev.cubby.sdk.Sandbox;
import java.util.List;

/** The routes that rest and wake a sandbox. */
final class RestingRoutes {
  private RestingRoutes() {}

  static List<Route> of(Rests rests) {
    return List.of(
        Route.of(
                "POST /v1/sandboxes/{id}/freeze",
                "freezeSandbox",
                "Take a sandbox's CPU away and keep its memory. One that already rests stays as it"
                    + " is.")
            .returns(Sandbox.class, call -> rests.freeze(call.caller(), call.sandbox())),
        Route.of(
                "POST /v1/sandboxes/{id}/park",
                "parkSandbox",
                "End a sandbox's processes and keep its files. Safe to repeat.")
            .returns(Sandbox.class, call -> rests.park(call.caller(), call.sandbox())),
        Route.of(
                "POST /v1/sandboxes/{id}/wake",
                "wakeSandbox",
                "Wake a frozen or parked sandbox, as any call that acts in it would.")
            .returns(Sandbox.class, call -> rests.wake(call.caller(), call.sandbox())));
  }
}
