package dev.cubby.server.mcp;

import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Failures;
import dev.cubby.server.wire.Field;
import dev.cubby.server.wire.Schemas;
import dev.cubby.server.wire.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One tool: both what it does and how a client sees it.
 *
 * @param scope the least with which it is listed; core decides about each call
 * @param results the records that it may return
 */
record Tool(
    String name,
    String title,
    String description,
    Set<Hint> hints,
    Scope scope,
    Shape input,
    List<Class<? extends Record>> results,
    Handler handler) {

  /** What a client may assume when it decides whether to ask the person first. */
  enum Hint {
    READ_ONLY,
    DESTRUCTIVE,
    IDEMPOTENT,
    OPEN_WORLD
  }

  interface Handler {
    Record call(Caller caller, Arguments arguments);
  }

  /** Its entry in {@code tools/list}. */
  ObjectNode definition() {
    ObjectNode tool = Json.MAPPER.createObjectNode();
    tool.put("name", name).put("title", title).put("description", description.strip());
    tool.set("inputSchema", Schemas.plain().of(input));
    if (!results.contains(Illustrated.class)) {
      tool.set("outputSchema", outputSchema());
    }
    tool.putObject("annotations")
        .put("title", title)
        .put("readOnlyHint", hints.contains(Hint.READ_ONLY))
        .put("destructiveHint", hints.contains(Hint.DESTRUCTIVE))
        .put("idempotentHint", hints.contains(Hint.IDEMPOTENT))
        .put("openWorldHint", hints.contains(Hint.OPEN_WORLD));
    return tool;
  }

  /** The result of {@code tools/call}. A failure is a result too, so that the model sees it. */
  ObjectNode call(Caller caller, JsonNode arguments) {
    try {
      Record value = handler.call(caller, Arguments.read(input, arguments));
      return value instanceof Illustrated pictures ? pictures.toResult() : result(value);
    } catch (RuntimeException e) {
      return result(Failures.describe(e));
    }
  }

  /**
   * The fields of every result and of a failure, none of them required: some clients refuse {@code
   * anyOf}, and some check failures against this schema too.
   */
  private ObjectNode outputSchema() {
    Map<String, Field> fields = new LinkedHashMap<>();
    Stream.concat(results.stream(), Stream.of(Problem.class))
        .flatMap(record -> Shape.of(record).fields().stream())
        .forEach(field -> fields.putIfAbsent(field.name(), field));
    return Schemas.plain().of(new Shape(List.copyOf(fields.values()))).without("required");
  }

  /** Clients show the model either the text or the structure, and cut a long one at its end. */
  private static ObjectNode result(Record value) {
    ObjectNode fields = Json.MAPPER.valueToTree(value);
    ObjectNode statusFirst = fields.objectNode();
    fields.optional("status").ifPresent(status -> statusFirst.set("status", status));
    statusFirst.setAll(fields);

    ObjectNode result = fields.objectNode();
    result.putArray("content").addObject().put("type", "text").put("text", statusFirst.toString());
    return result.set("structuredContent", statusFirst).put("isError", value instanceof Problem);
  }
}
