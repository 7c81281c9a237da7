package dev.cubby.core.store;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jspecify.annotations.Nullable;

/** Reads the columns of one result row, saying by each method's name whether null may come. */
public final class Row {
  private final ResultSet results;

  private Row(ResultSet results) {
    this.results = results;
  }

  public static <T> RowMapper<T> as(Function<Row, T> reader) {
    return (results, _) -> reader.apply(new Row(results));
  }

  public String text(String column) {
    return requireNonNull(textOrNull(column), column);
  }

  public @Nullable String textOrNull(String column) {
    return get(column, ResultSet::getString);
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

  private <T> @Nullable T get(String column, Getter<T> getter) {
    try {
      T value = getter.get(results, column);
      return results.wasNull() ? null : value;
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the column " + column, e);
    }
  }

  private interface Getter<T> {
    T get(ResultSet results, String column) throws SQLException;
  }
}
