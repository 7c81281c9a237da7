package dev.cubby.server.rest;

import dev.cubby.core.expose.ExposedPorts;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.ExposedPortList;
import dev.cubby.sdk.Removal;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of exposed ports. */
final class PortRoutes {
  private PortRoutes() {}

  static List<Route> of(ExposedPorts ports) {
    return List.of(
        Route.of(
                "POST /v1/sandboxes/{id}/ports",
                "exposePort",
                "Map a TCP port of the server to one in a sandbox, with no authentication. The same"
                    + " request gives the same mapping.")
            .body(ExposeRequest.class)
            .returns(
                ExposedPort.class,
                call ->
                    ports.expose(call.caller(), call.sandbox(), call.body(ExposeRequest.class))),
        Route.of("GET /v1/sandboxes/{id}/ports", "listPorts", "List a sandbox's exposed ports.")
            .returns(ExposedPortList.class, call -> ports.list(call.caller(), call.sandbox())),
        Route.of(
                "DELETE /v1/sandboxes/{id}/ports/{sandboxPort}",
                "deletePort",
                "Close every mapping to a port of a sandbox, with its connections. Safe to repeat.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    ports.delete(
                        call.caller(),
                        call.sandbox(),
                        sandboxPort(call),
                        call.query(DryRun.class).isSet())));
  }

  private static int sandboxPort(Call call) {
    String typed = call.path("sandboxPort");
    if (!typed.matches("\\d{1,9}")) {
      throw CubbyException.invalid(
          "\"%s\" is not a port.".formatted(Texts.abbreviate(typed, 40)),
          "Pass the number of the port in the sandbox.");
    }
    return Integer.parseInt(typed);
  }
}
