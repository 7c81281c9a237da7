package dev.cubby.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.Core;
import dev.cubby.core.member.Credential;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.oauth.Resources;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.oauth.Bearers;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Shape;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Matcher;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One request that has matched a route, and has passed its key and query checks. */
final class Call {
  private final Exchange exchange;
  private final Settings settings;
  private final Route route;
  private final Matcher path;
  private final @Nullable Caller caller;
  private final Arguments query;
  private final @Nullable String proof;

  Call(Exchange exchange, Core core, Route route, Matcher path) throws IOException {
    this.route = route;
    this.exchange = exchange;
    this.settings = core.settings();
    this.path = path;
    ObjectNode parameters = parameters(exchange.request());
    String project = take(parameters, "project");
    this.proof = take(parameters, SessionCookie.PROOF_PARAMETER);
    this.caller =
        switch (route.access()) {
          case OPEN -> null;
          case SESSION -> {
            var _ = core.people().signIns().describe(session(), null);
            yield null;
          }
          case ANY_KEY -> core.keys().identify(exchange.bearer(), Resources.REST);
          case READING_KEY -> authenticate(core, project);
        };
    if (route.request() instanceof Content.Document(Class<?> body)) {
      requireInPlace(parameters, route.query(), Shape.of(body), "the JSON body");
    }
    this.query = Arguments.read(route.query(), parameters);
    // Ignoring it could turn a dry run into a deletion.
    if (route.request() instanceof Content.None && exchange.hasBody()) {
      var _ = body(Shape.EMPTY);
    }
  }

  SessionCookie cookie() {
    return new SessionCookie(exchange, settings);
  }

  @Nullable Credential sessionOrNull() {
    return cookie().read(proof);
  }

  Credential session() {
    return Optional.ofNullable(sessionOrNull()).orElseThrow(SignIns::notSignedIn);
  }

  /** Where the request came from, which behind a proxy is the proxy. */
  String address() {
    return Request.getRemoteAddr(exchange.request());
  }

  Exchange exchange() {
    return exchange;
  }

  Caller caller() {
    return requireNonNull(caller, "An open route has no caller");
  }

  String path(String parameter) {
    return URLDecoder.decode(path.group(parameter).replace("+", "%2B"), UTF_8);
  }

  String sandbox() {
    return path("id");
  }

  <T extends Record> T query(Class<T> record) {
    return query.as(record);
  }

  <T extends Record> T body(Class<T> record) throws IOException {
    return body(Shape.of(record)).as(record);
  }

  private Arguments body(Shape shape) throws IOException {
    JsonNode given = Arguments.document(exchange.body(settings));
    requireInPlace(given, shape, route.query(), "the URL's query");
    return Arguments.read(shape, given);
  }

  private static void requireInPlace(JsonNode given, Shape here, Shape there, String otherPlace) {
    for (String name : there.names()) {
      if (given.hasNonNull(name) && !here.names().contains(name)) {
        throw CubbyException.invalid(
            "This route takes %s in %s, so nothing was done.".formatted(name, otherPlace),
            "Move it there.");
      }
    }
  }

  private Caller authenticate(Core core, @Nullable String project) {
    if (exchange.bearer() == null
        && (proof != null || exchange.header(SessionCookie.PROOF_HEADER) != null)) {
      return core.people().signIns().caller(session(), project);
    }
    Caller keyed = Bearers.authenticate(core, exchange, Resources.REST);
    core.keys().requireProject(keyed, project);
    return keyed;
  }

  /** For a parameter that every route takes. */
  private static @Nullable String take(ObjectNode parameters, String name) {
    JsonNode value = parameters.remove(name);
    return value == null || value.asString().isBlank() ? null : value.asString();
  }

  private static ObjectNode parameters(Request request) {
    ObjectNode values = Json.MAPPER.createObjectNode();
    try {
      // A bare ?dryRun must never be taken for an absent one.
      Request.extractQueryParameters(request)
          .forEach(field ->
              values.put(
                  field.getName(), isBare(request, field.getName()) ? "true" : field.getValue()));
    } catch (RuntimeException e) {
      throw CubbyException.invalid(
          "The URL's query is not percent-encoded UTF-8.", "Encode each value, a % as %25.");
    }
    return values;
  }

  private static boolean isBare(Request request, String name) {
    return ("&" + request.getHttpURI().getQuery() + "&").contains("&" + name + "&");
  }
}
