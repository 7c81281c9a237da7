package dev.cubby.server.wire;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.internal.Doc;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a JSON object. A record's component is required unless it is nullable. */
public record Shape(List<Field> fields) {
  public static final Shape EMPTY = new Shape(List.of());

  private static final ClassValue<Shape> OF_RECORD =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return new Shape(Arrays.stream(type.getRecordComponents()).map(Shape::field).toList());
        }
      };

  public static Shape of(Class<?> record) {
    return OF_RECORD.get(record);
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  public Shape plus(Shape more) {
    return new Shape(Stream.concat(fields.stream(), more.fields.stream()).toList());
  }

  public Shape without(String... names) {
    Set<String> dropped = known(names);
    return new Shape(fields.stream().filter(field -> !dropped.contains(field.name())).toList());
  }

  public Shape requiring(String... names) {
    Set<String> required = known(names);
    return new Shape(
        fields.stream()
            .map(field -> required.contains(field.name()) ? field.asRequired() : field)
            .toList());
  }

  public Shape renaming(String from, String to) {
    Set<String> renamed = known(from);
    return new Shape(
        fields.stream()
            .map(field -> renamed.contains(field.name()) ? field.named(to) : field)
            .toList());
  }

  private Set<String> known(String... names) {
    if (!names().containsAll(List.of(names))) {
      throw new IllegalArgumentException(List.of(names) + " are not all among " + names());
    }
    return Set.of(names);
  }

  private static Field field(RecordComponent component) {
    Doc doc = component.getAnnotation(Doc.class);
    JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
    return new Field(
        renamed == null ? component.getName() : renamed.value(),
        component.getGenericType(),
        doc == null ? "" : doc.value(),
        !component.getAnnotatedType().isAnnotationPresent(Nullable.class),
        doc != null && doc.verbatim());
  }
}
