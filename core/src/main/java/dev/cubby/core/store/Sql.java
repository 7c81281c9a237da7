package dev.cubby.core.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL on one connection, for one thread at a time. Statements stay prepared for the
 * connection's life, because parsing them would be most of the store's part in a call; so a
 * statement's text must never hold a value.
 *
 * <p>Ids and enums bind as text, instants and durations as milliseconds; {@link Row} reads them
 * back.
 */
public final class Sql {
  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();
  private final Map<String, Map<String, Integer>> columns = new HashMap<>();

  /** A statement and its values. It runs when one of these methods is called. */
  public final class Query {
    private final String text;
    private final @Nullable Object[] values;

    private Query(String text, @Nullable Object[] values) {
      this.text = text;
      this.values = values;
    }

    public <T> List<T> list(Function<Row, T> reader) {
      try (ResultSet results = bind(text, values).executeQuery()) {
        List<T> rows = new ArrayList<>();
        while (results.next()) {
          rows.add(reader.apply(new Row(results, columnsOf(text, results))));
        }
        return rows;
      } catch (SQLException e) {
        throw failure(text, e);
      }
    }

    public <T> Optional<T> first(Function<Row, T> reader) {
      List<T> rows = list(reader);
      return rows.isEmpty() ? Optional.empty() : Optional.of(rows.getFirst());
    }

    /** For a statement that always has a row. */
    public <T> T one(Function<Row, T> reader) {
      return first(reader).orElseThrow();
    }
  }

  Sql(Connection connection) {
    this.connection = connection;
  }

  /** A statement that has rows: a query, or a change with {@code RETURNING}. */
  public Query select(String text, @Nullable Object... values) {
    return new Query(text, values);
  }

  /** Runs a change, and returns how many rows it touched. */
  public int execute(String text, @Nullable Object... values) {
    try {
      return bind(text, values).executeUpdate();
    } catch (SQLException e) {
      throw failure(text, e);
    }
  }

  <T> T inTransaction(Function<Sql, T> work) throws SQLException {
    connection.setAutoCommit(false);
    boolean committed = false;
    try {
      T result = work.apply(this);
      connection.commit();
      committed = true;
      return result;
    } finally {
      endTransaction(committed);
    }
  }

  /** Closing a connection that cannot roll back ends its transaction as surely. */
  private void endTransaction(boolean committed) {
    try {
      if (!committed) {
        connection.rollback();
      }
      connection.setAutoCommit(true);
    } catch (SQLException _) {
      close();
    }
  }

  void close() {
    try {
      connection.close();
    } catch (SQLException _) {
      // It is of no more use either way.
    }
  }

  boolean isClosed() {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  private PreparedStatement bind(String text, @Nullable Object[] values) throws SQLException {
    PreparedStatement statement = prepared.get(text);
    if (statement == null) {
      statement = connection.prepareStatement(text);
      prepared.put(text, statement);
    }
    for (int at = 1; at <= values.length; at++) {
      Object value = values[at - 1];
      switch (value) {
        case null -> statement.setNull(at, Types.NULL);
        case Instant instant -> statement.setLong(at, instant.toEpochMilli());
        case Duration duration -> statement.setLong(at, duration.toMillis());
        case Enum<?> constant -> statement.setString(at, constant.name());
        case Record id -> statement.setString(at, id.toString());
        default -> statement.setObject(at, value);
      }
    }
    return statement;
  }

  /** Remembered, since SQLite's driver searches for a column's name anew in each result. */
  private Map<String, Integer> columnsOf(String text, ResultSet results) throws SQLException {
    Map<String, Integer> known = columns.computeIfAbsent(text, _ -> new HashMap<>());
    if (known.isEmpty()) {
      for (int at = 1; at <= results.getMetaData().getColumnCount(); at++) {
        known.put(results.getMetaData().getColumnLabel(at), at);
      }
    }
    return known;
  }

  /** SQLite's driver may have ruined the statement that failed, so it is prepared afresh. */
  private RuntimeException failure(String text, SQLException cause) {
    PreparedStatement failed = prepared.remove(text);
    try {
      if (failed != null) {
        failed.close();
      }
    } catch (SQLException alsoOnClosing) {
      cause.addSuppressed(alsoOnClosing);
    }
    return new IllegalStateException("The store failed at: " + text, cause);
  }
}
