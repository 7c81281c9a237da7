package dev.cubby.core.interpreter;

import dev.cubby.sdk.Cell;
import dev.cubby.sdk.OutputStreamName;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Something that a cell has given. Secrets are masked in it. */
public sealed interface CellEvent {
  /** Some of what it printed. */
  record Output(OutputStreamName stream, String text) implements CellEvent {}

  /**
   * Something that it showed.
   *
   * @param main whether this is the value of its last expression
   * @param formats by media type
   */
  record Display(boolean main, Map<String, JsonNode> formats) implements CellEvent {
    /** Null unless it comes in that format, as text. */
    public @Nullable String text(String mediaType) {
      JsonNode value = formats.get(mediaType);
      return value != null && value.isString() ? value.stringValue() : null;
    }
  }

  /** What it threw. */
  record Failure(Cell.Failure error) implements CellEvent {}

  /** What Cubby has to say of it. */
  record Notice(String text) implements CellEvent {}

  /** The last. {@code count} is its number among its kernel's cells, if it got to run. */
  record End(@Nullable Integer count) implements CellEvent {}
}
