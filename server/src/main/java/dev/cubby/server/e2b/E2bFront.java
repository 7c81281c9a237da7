package dev.cubby.server.e2b;

import dev.cubby.core.Core;
import dev.cubby.core.text.Texts;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Front;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Serves E2B's SDKs. Its paths are also the dashboard's, so it takes only requests that carry E2B's
 * headers, or a signed URL's query.
 */
public final class E2bFront implements Front {
  private static final Pattern TEMPLATE_FILES = Pattern.compile("PUT /template/([^/]+)/");
  private static final Pattern CUBBYS_OWN = Pattern.compile("/(v1|mcp|healthz|metrics)(/.*)?");

  private final Core core;
  private final List<Route<ApiCall>> api;
  private final List<Route<SandboxCall>> daemon;
  private final List<Route<SandboxCall>> interpreter;

  public E2bFront(Core core) {
    this.core = core;
    api =
        Stream.of(
                LifecycleRoutes.of(core),
                InfoRoutes.of(core),
                TemplateRoutes.of(core),
                Absent.routes())
            .flatMap(List::stream)
            .toList();
    daemon =
        Stream.of(
                List.of(Route.<SandboxCall>of("GET /health", "health", SandboxCall::answerHealth)),
                ProcessRpc.of(core.e2b()),
                FilesystemRpc.of(core.watches()),
                FileRoutes.all())
            .flatMap(List::stream)
            .toList();
    interpreter = InterpreterRoutes.of(core.cells());
  }

  @Override
  public boolean handle(Exchange exchange) throws IOException {
    Matcher upload = TEMPLATE_FILES.matcher(exchange.request().getMethod() + " " + path(exchange));
    if (upload.matches()) {
      exchange.name("e2b.uploadFiles");
      exchange.send(
          200,
          exchange.receive(archive -> {
            core.templateBuilds().files().receive(upload.group(1), archive);
            return Map.of();
          }));
      return true;
    }
    if (isSigned(exchange)) {
      exchange.response().getHeaders().put("Access-Control-Allow-Origin", "*");
    }
    String port = exchange.header(SandboxCall.PORT_HEADER);

    if (exchange.header(SandboxCall.ID_HEADER) != null
        || isSigned(exchange)
        || (exchange.header(SandboxCall.TOKEN_HEADER) != null
            && path(exchange).matches("/files|/health"))) {
      serve(
          exchange,
          String.valueOf(SandboxCall.INTERPRETER_PORT).equals(port) ? interpreter : daemon,
          path -> new SandboxCall(exchange, core, path),
          Refusal::ofSandbox);
      return true;
    }
    if (exchange.header(ApiCall.KEY_HEADER) != null
        && !CUBBYS_OWN.matcher(path(exchange)).matches()) {
      serve(exchange, api, path -> new ApiCall(exchange, core, path), Refusal::ofApi);
      return true;
    }
    return false;
  }

  /** A signature is its own credential, and no cookie counts here. */
  @Override
  public boolean admitsAnyPage(Exchange exchange) {
    return isSigned(exchange);
  }

  private static <C> void serve(
      Exchange exchange,
      List<Route<C>> routes,
      Function<Matcher, C> calls,
      Function<RuntimeException, Refusal> refusals)
      throws IOException {
    String line = exchange.request().getMethod() + " " + path(exchange);
    try {
      for (Route<C> route : routes) {
        Matcher path = route.pattern().matcher(line);
        if (path.matches()) {
          exchange.name("e2b." + route.name());
          route.action().run(calls.apply(path));
          return;
        }
      }
      throw Refusal.absent("Cubby has no E2B route %s.".formatted(Texts.abbreviate(line, 200)));
    } catch (RuntimeException e) {
      refusals.apply(e).send(exchange);
    }
  }

  private static boolean isSigned(Exchange exchange) {
    return path(exchange).equals("/files")
        && ("&" + exchange.request().getHttpURI().getQuery()).contains("&signature=");
  }

  private static String path(Exchange exchange) {
    return exchange.request().getHttpURI().getPath();
  }
}
