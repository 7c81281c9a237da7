package dev.cubby.server.wire;

import dev.cubby.core.text.Spelling;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A call's arguments, read leniently. Clients send numbers, flags, lists and objects as strings,
 * one string for a list of them, and unused options as null or blank; each value is converted by
 * its declared type. An unknown name is refused, since ignoring it could drop a limit that the
 * caller meant to set.
 */
public final class Arguments {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})([eE][+-]?\\d{1,2})?");
  private static final Pattern LIST_START = Pattern.compile("\\[\\s*([\"']|]$)");

  /** Each tiny value costs far more memory as a node than as text. */
  private static final int MAX_TOKENS = 20_000;

  private static final int MAX_DEPTH = 500;

  private static final JsonMapper PARSER =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxTokenCount(MAX_TOKENS)
                      .maxNestingDepth(MAX_DEPTH)
                      .build())
              .build());

  private final ObjectNode values;

  private Arguments(ObjectNode values) {
    this.values = values;
  }

  /**
   * Throws {@code INVALID} naming the first field that is unknown, missing or of the wrong type.
   */
  public static Arguments read(Shape shape, @Nullable JsonNode given) {
    return new Arguments(
        structure(
            "The arguments", shape, given == null || isBlank(given) ? NODES.objectNode() : given));
  }

  /** Reads a JSON body, of which an empty one is as good as {@code {}}. */
  public static <T extends Record> T parse(Class<T> record, byte[] json) {
    return read(Shape.of(record), document(json)).as(record);
  }

  /** As {@link #tree}, and throws {@code INVALID} for what is not JSON. */
  public static JsonNode document(byte[] json) {
    try {
      return tree(json);
    } catch (JacksonException e) {
      throw CubbyException.invalid(
          "The request is not JSON: " + Texts.abbreviate(e.getOriginalMessage(), 200),
          "Send one JSON object.");
    }
  }

  /** Parses a caller's JSON. Throws {@code TOO_LARGE} if it has too many values, or is too deep. */
  public static JsonNode tree(byte[] json) {
    try {
      return PARSER.readTree(json);
    } catch (StreamConstraintsException e) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The request's JSON has %s.".formatted(excess(e)),
          "Send less in one call. Put large data in a file, and upload that.",
          e);
    }
  }

  /** Only the library's message tells its limits apart. */
  private static String excess(StreamConstraintsException failure) {
    String message = failure.getOriginalMessage();
    if (message.startsWith("Token count")) {
      return "more than %,d tokens: names, values and brackets".formatted(MAX_TOKENS);
    }
    return message.contains("nesting depth")
        ? "more than %d levels of nesting".formatted(MAX_DEPTH)
        : "a name, number or string that is too long";
  }

  /** Undoes {@link Shape#renaming}, if given its names in reverse. */
  public Arguments renaming(String from, String to) {
    ObjectNode renamed = values.deepCopy();
    renamed.set(to, renamed.remove(from));
    return new Arguments(renamed);
  }

  /** Those of the arguments that {@code record} has components for. */
  public <T extends Record> T as(Class<T> record) {
    return Json.MAPPER.treeToValue(values, record);
  }

  private static ObjectNode structure(String name, Shape shape, JsonNode given) {
    JsonNode object = unwrap(name, given, JsonNode::isObject, "an object");
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      if (!isBlank(entry.getValue())) {
        Spelling.requireKnown("parameter", entry.getKey(), shape.names());
      }
    }
    ObjectNode values = NODES.objectNode();
    for (Field field : shape.fields()) {
      JsonNode value = object.path(field.name());
      if (!isBlank(value) || (field.verbatim() && value.isString())) {
        values.set(field.name(), convert(field, value));
      } else if (field.required()) {
        throw CubbyException.invalid(
            "%s is missing.".formatted(field.name()),
            "Pass %s. %s".formatted(field.name(), field.description()).strip());
      }
    }
    return values;
  }

  private static JsonNode convert(Field field, JsonNode value) {
    try {
      if (field.type() == String.class && !field.verbatim() && value.isContainer()) {
        throw wrong(field.name(), value, "one string");
      }
      return convert(field.name(), field.type(), value);
    } catch (CubbyException e) {
      throw CubbyException.invalid(
          e.problem().message(), (e.next() + " " + field.description()).strip());
    }
  }

  private static JsonNode convert(String name, Type type, JsonNode value) {
    return switch (Kind.of(type)) {
      // Some clients parse text that looks like JSON; writing it out again is all that can be done.
      case Kind.Text _ ->
          NODES.stringNode(value.isString() ? value.stringValue() : value.toString());
      case Kind.Whole whole -> NODES.numberNode(whole(name, value, whole));
      case Kind.Decimal() -> NODES.numberNode(number(name, value, "a number").doubleValue());
      case Kind.Flag() ->
          NODES.booleanNode(choice(name, value, List.of("true", "false")).equals("true"));
      case Kind.Choice(List<String> names) -> NODES.stringNode(choice(name, value, names));
      case Kind.Sequence(Type item) -> {
        ArrayNode items = NODES.arrayNode();
        if (item == String.class && value.isString() && !looksLikeAList(value)) {
          yield items.add(value);
        }
        if (value.isObject() && Kind.of(item) instanceof Kind.Structure) {
          yield items.add(convert(name, item, value));
        }
        unwrap(name, value, JsonNode::isArray, "a list")
            .forEach(each -> items.add(convert(name, item, each)));
        yield items;
      }
      case Kind.Dictionary(Type each) -> {
        ObjectNode entries = NODES.objectNode();
        unwrap(name, value, JsonNode::isObject, "an object").properties().stream()
            .filter(entry -> !entry.getValue().isNull())
            .forEach(entry -> entries.set(entry.getKey(), convert(name, each, entry.getValue())));
        yield entries;
      }
      case Kind.Anything() -> value;
      case Kind.Structure(Class<?> record) -> structure(name, Shape.of(record), value);
    };
  }

  private static long whole(String name, JsonNode value, Kind.Whole range) {
    BigDecimal number = number(name, value, "a whole number");
    if (number.stripTrailingZeros().scale() > 0) {
      throw wrong(name, value, "a whole number");
    }
    if (number.compareTo(BigDecimal.valueOf(range.least())) < 0
        || number.compareTo(BigDecimal.valueOf(range.most())) > 0) {
      throw wrong(name, value, "a whole number up to " + range.most());
    }
    return number.longValue();
  }

  private static BigDecimal number(String name, JsonNode value, String expected) {
    if (!NUMBER.matcher(word(value)).matches()) {
      throw wrong(name, value, expected);
    }
    return new BigDecimal(word(value));
  }

  /** Letter case, hyphens and underscores are forgiven, as in {@code UTF-8}. */
  private static String choice(String name, JsonNode value, List<String> names) {
    String typed = word(value).toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    return names.stream()
        .filter(each -> each.replace("_", "").equals(typed))
        .findFirst()
        .orElseThrow(() -> wrong(name, value, "one of " + String.join(", ", names)));
  }

  /** A list or object, also when it came inside a string. */
  private static JsonNode unwrap(
      String name, JsonNode value, Predicate<JsonNode> fits, String expected) {
    try {
      JsonNode inner = value.isString() ? PARSER.readTree(value.stringValue()) : value;
      if (fits.test(inner)) {
        return inner;
      }
    } catch (JacksonException notJson) {
      // Refused below, like any other wrong value.
    }
    throw wrong(name, value, expected);
  }

  /** Also one that is badly written, but not a name such as {@code [id].js}. */
  private static boolean looksLikeAList(JsonNode text) {
    return LIST_START.matcher(word(text)).lookingAt();
  }

  private static String word(JsonNode value) {
    return value.isString() ? value.stringValue().strip() : value.toString();
  }

  private static boolean isBlank(JsonNode value) {
    return value.isMissingNode()
        || value.isNull()
        || (value.isString() && value.stringValue().isBlank());
  }

  private static CubbyException wrong(String name, JsonNode value, String expected) {
    return CubbyException.invalid(
        "%s cannot be %s.".formatted(name, Texts.abbreviate(value.toString(), 60)),
        "Pass %s.".formatted(expected));
  }
}
