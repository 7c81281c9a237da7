package dev.cubby.core.store;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.internal.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the columns of one result row, saying by each method's name whether null may come. */
public final class Row {
  private final ResultSet results;
  private final Map<String, Integer> columns;

  Row(ResultSet results, Map<String, Integer> columns) {
    this.results = results;
    this.columns = columns;
  }

  /** The value of a row that has only one; likewise the next three. */
  public String asText() {
    return text(only());
  }

  public long asNumber() {
    return number(only());
  }

  public int asInteger() {
    return Math.toIntExact(asNumber());
  }

  public boolean asFlag() {
    return flag(only());
  }

  public String text(String column) {
    return requireNonNull(textOrNull(column), column);
  }

  public @Nullable String textOrNull(String column) {
    return get(column, ResultSet::getString);
  }

  /** A column's text as {@code parser} reads it. */
  public <T> @Nullable T orNull(String column, Function<String, T> parser) {
    String text = textOrNull(column);
    return text == null ? null : parser.apply(text);
  }

  public long number(String column) {
    return requireNonNull(numberOrNull(column), column);
  }

  public @Nullable Long numberOrNull(String column) {
    return get(column, ResultSet::getLong);
  }

  public @Nullable Integer integerOrNull(String column) {
    return get(column, ResultSet::getInt);
  }

  public boolean flag(String column) {
    return requireNonNull(flagOrNull(column), column);
  }

  public @Nullable Boolean flagOrNull(String column) {
    return get(column, ResultSet::getBoolean);
  }

  public byte[] bytes(String column) {
    return requireNonNull(get(column, ResultSet::getBytes), column);
  }

  public Instant instant(String column) {
    return Instant.ofEpochMilli(number(column));
  }

  public @Nullable Instant instantOrNull(String column) {
    Long millis = numberOrNull(column);
    return millis == null ? null : Instant.ofEpochMilli(millis);
  }

  public @Nullable Duration durationOrNull(String column) {
    Long millis = numberOrNull(column);
    return millis == null ? null : Duration.ofMillis(millis);
  }

  public <T> T json(String column, Class<T> type) {
    return Json.MAPPER.readValue(text(column), type);
  }

  private String only() {
    return columns.keySet().iterator().next();
  }

  private <T> @Nullable T get(String column, Getter<T> getter) {
    try {
      T value = getter.get(results, requireNonNull(columns.get(column), column));
      return results.wasNull() ? null : value;
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the column " + column, e);
    }
  }

  private interface Getter<T> {
    T get(ResultSet results, int column) throws SQLException;
  }
}
