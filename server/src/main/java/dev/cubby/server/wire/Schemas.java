package dev.cubby.server.wire;

import dev.cubby.sdk.internal.Json;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Writes shapes as JSON Schema. */
public final class Schemas {
  private final @Nullable ObjectNode components;

  private Schemas(@Nullable ObjectNode components) {
    this.components = components;
  }

  /** Self-contained schemas, in the few keywords that every MCP client accepts. */
  public static Schemas plain() {
    return new Schemas(null);
  }

  /** For OpenAPI: each record is put in {@code components} once, and referred to. */
  public static Schemas referringTo(ObjectNode components) {
    return new Schemas(components);
  }

  public ObjectNode of(Shape shape) {
    ObjectNode schema = typed("object");
    ObjectNode properties = schema.putObject("properties");
    for (Field field : shape.fields()) {
      ObjectNode property = of(field.type());
      if (components == null && property.isEmpty()) {
        continue; // Some clients refuse a property with no type, and none refuses one that is not
        // described.
      }
      if (!field.description().isEmpty()) {
        property.put("description", field.description());
      }
      properties.set(field.name(), property);
      if (field.required()) {
        schema.withArrayProperty("required").add(field.name());
      }
    }
    return schema;
  }

  public ObjectNode of(Type type) {
    return switch (Kind.of(type)) {
      case Kind.Text(String format) ->
          format == null || components == null
              ? typed("string")
              : typed("string").put("format", format);
      case Kind.Whole(_, long most) ->
          components == null
              ? typed("integer")
              : typed("integer").put("format", most == Long.MAX_VALUE ? "int64" : "int32");
      case Kind.Decimal() -> typed("number");
      case Kind.Anything() -> Json.MAPPER.createObjectNode();
      case Kind.Flag() -> typed("boolean");
      case Kind.Choice(List<String> names) ->
          typed("string").set("enum", Json.MAPPER.valueToTree(names));
      case Kind.Sequence(Type item) -> typed("array").set("items", of(item));
      case Kind.Dictionary(Type value) ->
          components == null
              ? typed("object")
              : typed("object").set("additionalProperties", of(value));
      case Kind.Structure(Class<?> record) ->
          components == null ? of(Shape.of(record)) : reference(record, components);
    };
  }

  private ObjectNode reference(Class<?> record, ObjectNode components) {
    Class<?> outer = record.getEnclosingClass();
    // A record in a record is a part of that. Any other class around it is no matter for callers.
    String name =
        (outer != null && outer.isRecord() ? outer.getSimpleName() : "") + record.getSimpleName();
    if (!components.has(name)) {
      components.set(name, of(Shape.of(record)));
    }
    return Json.MAPPER.createObjectNode().put("$ref", "#/components/schemas/" + name);
  }

  private static ObjectNode typed(String type) {
    return Json.MAPPER.createObjectNode().put("type", type);
  }
}
