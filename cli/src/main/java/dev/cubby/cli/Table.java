package dev.cubby.cli;

import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** Aligned columns, whose cells may hold anyone's text. */
final class Table {
  private static final int MAX_CELL_CHARACTERS = 100;

  private final List<List<String>> rows = new ArrayList<>();

  private int wholeColumn = -1;

  /** Never shortens the cells of one column, counted from 0, in the rows that follow. */
  Table whole(int column) {
    wholeColumn = column;
    return this;
  }

  /** An absent cell shows as a dash, and a moment in local time. */
  Table row(@Nullable Object... cells) {
    List<String> row = new ArrayList<>();
    for (Object cell : cells) {
      String line = Printable.line(text(cell));
      row.add(row.size() == wholeColumn ? line : shortened(line));
    }
    rows.add(row);
    return this;
  }

  @Override
  public String toString() {
    Map<Integer, Integer> widths = new HashMap<>();
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths.merge(column, width(row.get(column)), Math::max);
      }
    }
    return rows.stream().map(row -> aligned(row, widths)).collect(Collectors.joining("\n"));
  }

  private static String aligned(List<String> row, Map<Integer, Integer> widths) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < row.size(); column++) {
      String cell = row.get(column);
      line.append(cell).repeat(' ', widths.getOrDefault(column, 0) - width(cell) + 2);
    }
    return line.toString().stripTrailing();
  }

  private static String text(@Nullable Object cell) {
    return switch (cell) {
      case null -> "-";
      case Enum<?> constant -> Json.name(constant);
      case Instant moment -> "%1$tF %1$tT".formatted(moment.atZone(ZoneId.systemDefault()));
      default -> cell.toString();
    };
  }

  private static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= MAX_CELL_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_CELL_CHARACTERS - 1)) + "…";
  }

  private static int width(String text) {
    return text.codePoints().map(character -> Math.max(0, WCWidth.wcwidth(character))).sum();
  }
}
