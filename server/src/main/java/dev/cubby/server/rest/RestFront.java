package dev.cubby.server.rest;

import dev.cubby.core.Core;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Front;
import dev.cubby.server.metrics.Metrics;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** Serves {@code /v1}, {@code /healthz} and {@code /metrics}. */
public final class RestFront implements Front {
  private final Core core;
  private final Map<Pattern, Route> routes = new LinkedHashMap<>();

  public RestFront(Core core, ServerWebSocketContainer webSockets, Metrics metrics) {
    this.core = core;
    Stream.of(
            own(),
            SandboxRoutes.of(core.sandboxes()),
            RestingRoutes.of(core.rests()),
            CheckpointRoutes.of(core.checkpoints()),
            SnapshotRoutes.of(core.snapshots()),
            ImageRoutes.of(core.images(), core.snapshotArchives()),
            ProcessRoutes.of(core, webSockets),
            ExecutionRoutes.of(core.executions(), core.usage()),
            PromptRoutes.of(core.prompts()),
            CellRoutes.of(core.cells()),
            ScreenRoutes.of(core, webSockets),
            BuildRoutes.of(core.builds(), core.toolchains()),
            FileRoutes.of(core.files()),
            WorkspaceRoutes.of(core.workspaces()),
            PortRoutes.of(core.exposedPorts()),
            ServiceRoutes.of(core.services(), core.versions(), core.pages()),
            EnvironmentRoutes.of(core.environments()),
            DeviceRoutes.of(core.devices()),
            LogRoutes.of(core.logReader(), core.journal()),
            ArtifactRoutes.of(core),
            ReviewRoutes.of(core.handovers(), webSockets),
            InboxRoutes.of(core.handovers()),
            KeyRoutes.of(core.keys()),
            GrantRoutes.of(core.oauth()),
            SecretRoutes.of(core.secrets()),
            EgressRoutes.of(core.networks()),
            AccountRoutes.of(core.balances(), core.audit(), metrics),
            ProjectRoutes.of(core),
            MemberRoutes.of(core.people().members(), core.people().invitations()),
            SessionRoutes.of(core.people(), core.passes()))
        .flatMap(List::stream)
        .forEach(route -> routes.put(route.pattern(), route));
  }

  @Override
  public boolean handle(Exchange exchange) throws IOException {
    if (admitsAnyPage(exchange) && LogRoutes.answerBrowser(exchange)) {
      return true;
    }
    String line = exchange.request().getMethod() + " " + exchange.request().getHttpURI().getPath();
    for (Map.Entry<Pattern, Route> route : routes.entrySet()) {
      Matcher path = route.getKey().matcher(line);
      if (path.matches()) {
        exchange.name(route.getValue().name());
        route.getValue().action().run(new Call(exchange, core, route.getValue(), path));
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean admitsAnyPage(Exchange exchange) {
    return LogRoutes.INGEST.equals(exchange.request().getHttpURI().getPath());
  }

  private List<Route> own() {
    return List.of(
        Route.of(
                "GET /healthz",
                "getHealth",
                "200 once starts are taken; until then 503, with the same body.")
            .access(Route.Access.OPEN)
            .responds(
                new Content.Document(Health.class),
                call -> {
                  Health health = core.health();
                  call.exchange().send(health.ready() ? 200 : 503, health);
                }),
        Route.of("GET /v1/space", "getSpace", "Show where disk space goes.")
            .returns(SpaceReport.class, call -> core.space().report(call.caller())),
        Route.of("GET /v1/openapi.json", "getOpenApi", "This document.")
            .access(Route.Access.OPEN)
            .streams(
                "application/json",
                (_, out) ->
                    Json.MAPPER
                        .writerWithDefaultPrettyPrinter()
                        .writeValue(out, OpenApi.describe(routes.values()))));
  }
}
