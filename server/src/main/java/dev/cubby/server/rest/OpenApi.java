package dev.cubby.server.rest;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Field;
import dev.cubby.server.wire.Schemas;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes the route table as an OpenAPI 3.1 document. */
final class OpenApi {
  private static final Map<String, String> PATH_PARAMETERS =
      Map.ofEntries(
          Map.entry("id", "A sandbox's id or name."),
          Map.entry("pullId", "The id that a pull returned."),
          Map.entry("context", "The context's name."),
          Map.entry("execId", "A command's execId or bgId."),
          Map.entry("execution", "An execution's id."),
          Map.entry("stepId", "A step's id."),
          Map.entry("snapshot", "The snapshot's name or id."),
          Map.entry("workspace", "A workspace's id or name."),
          Map.entry("sandboxPort", "The port in the sandbox."),
          Map.entry("artifactId", "An artifact's id."),
          Map.entry("exportId", "The exportId that an export returned."),
          Map.entry("service", "A service's name."),
          Map.entry("environment", "An environment's name."),
          Map.entry("deviceId", "A device's id."),
          Map.entry("member", "A member's name or id."),
          Map.entry("invitationId", "An invitation's id, not its link."),
          Map.entry("reviewId", "A review's id."),
          Map.entry("reportId", "A report's id."),
          Map.entry("number", "A screenshot's number, from 1."),
          Map.entry("takeoverId", "A takeover's id."),
          Map.entry("feedbackId", "A feedback's id."),
          Map.entry("token", "The last part of a review's shareUrl."),
          Map.entry("secret", "A secret's name."),
          Map.entry("grantId", "A grant's id."),
          Map.entry("keyId", "A key's id, not its secret."));

  private final ObjectNode document = Json.MAPPER.createObjectNode();
  private final ObjectNode components = Json.MAPPER.createObjectNode();
  private final Schemas schemas = Schemas.referringTo(components.putObject("schemas"));

  private OpenApi() {}

  static ObjectNode describe(Collection<Route> routes) {
    return new OpenApi().write(routes);
  }

  private ObjectNode write(Collection<Route> routes) {
    document.put("openapi", "3.1.0");
    document
        .putObject("info")
        .put("title", "Cubby")
        .put("version", "1")
        .put(
            "description",
            "Sandbox computers for AI agents. Results may gain fields, and enums values.");
    ArrayNode security = document.putArray("security");
    security.addObject().putArray("apiKey");
    security.addObject().putArray("session");
    ObjectNode paths = document.putObject("paths");
    routes.forEach(route ->
        paths
            .withObjectProperty(route.path())
            .set(route.method().toLowerCase(Locale.ROOT), operation(route)));
    components
        .putObject("securitySchemes")
        .putObject("apiKey")
        .put("type", "http")
        .put("scheme", "bearer");
    components
        .withObjectProperty("securitySchemes")
        .putObject("session")
        .put("type", "apiKey")
        .put("in", "header")
        .put("name", SessionCookie.PROOF_HEADER)
        .put(
            "description",
            "For the dashboard: the proof that signIn returned, with its cookie. The query may hold"
                + " it as proof, and names the project as project.");
    return document.set("components", components);
  }

  private ObjectNode operation(Route route) {
    ObjectNode operation =
        Json.MAPPER
            .createObjectNode()
            .put("operationId", route.name())
            .put("description", route.summary());
    if (route.access() == Route.Access.OPEN) {
      operation.putArray("security");
    } else if (route.access() == Route.Access.SESSION) {
      operation.putArray("security").addObject().putArray("session");
    }
    route
        .parameters()
        .forEach(name ->
            parameter(
                operation,
                "path",
                new Field(
                    name, String.class, requireNonNull(PATH_PARAMETERS.get(name)), true, false)));
    route.query().fields().forEach(field -> parameter(operation, "query", field));
    if (!(route.request() instanceof Content.None)) {
      content(operation.putObject("requestBody").put("required", true), route.request());
    }
    ObjectNode responses = operation.putObject("responses");
    content(
        responses
            .putObject(route.response() instanceof Content.Socket ? "101" : "200")
            .put("description", "Success."),
        route.response());
    content(
        responses.putObject("default").put("description", "A failure."),
        new Content.Document(Problem.class));
    return operation;
  }

  private void parameter(ObjectNode operation, String place, Field field) {
    operation
        .withArrayProperty("parameters")
        .addObject()
        .put("name", field.name())
        .put("in", place)
        .put("required", field.required())
        .put("description", field.description())
        .set("schema", schemas.of(field.type()));
  }

  private void content(ObjectNode body, Content content) {
    switch (content) {
      case Content.None() -> {}
      case Content.Document(Class<?> record) ->
          body.putObject("content").putObject("application/json").set("schema", schemas.of(record));
      case Content.Lines(Class<?> record) ->
          body.putObject("content")
              .putObject(Content.Lines.MEDIA_TYPE)
              .set("schema", schemas.of(record));
      case Content.Bytes(String mediaType) -> body.putObject("content").putObject(mediaType);
      case Content.Socket(List<Class<?>> records) ->
          records.forEach(
              record -> body.withArrayProperty("x-text-frames").add(schemas.of(record)));
    }
  }
}
