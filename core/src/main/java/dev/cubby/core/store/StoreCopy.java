package dev.cubby.core.store;

import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Copies all that a store holds, between SQLite and PostgreSQL in any direction. */
public final class StoreCopy {
  private static final int BATCH = 500;

  private record Column(String name, String type) {}

  private record Table(String name, List<Column> columns) {
    String columnList() {
      return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }
  }

  private StoreCopy() {}

  /**
   * Copies a store that may be in use, as it is at one moment, into a new SQLite file.
   *
   * @throws CubbyException {@code CONFLICT} if another version of Cubby keeps it
   */
  public static void save(Settings settings, Path folder, Path file) {
    try (Store copy = Sqlite.open(file);
        Connection target = copy.connect();
        Connection source = Stores.source(settings, folder).getConnection()) {
      source.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      source.setAutoCommit(false);
      if (version(source) != Store.VERSION) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Another version of Cubby is running than this command's.",
            "Restart Cubby with this version, then run this again.");
      }
      copy(tables(target), source, target);
      execute(target, "PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Fills a store that {@link #requireEmpty} has passed from such a file, which it migrates. */
  public static void load(Path file, Store store) {
    try (Store saved = Sqlite.open(file);
        Connection source = saved.connect();
        Connection target = store.connect()) {
      copy(tables(source), source, target);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Throws {@code CONFLICT} if a server has ever run on the database that the settings name. */
  public static void requireEmpty(Settings settings) {
    String url = settings.get(Settings.STORE_URL);
    if (!url.isEmpty() && Postgres.isUsed(url)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The database in store.url holds an installation already.",
          "Name an empty one with --store-url, or SQLite with --store-url ''.");
    }
  }

  private static void copy(List<Table> tables, Connection source, Connection target)
      throws SQLException {
    target.setAutoCommit(false);
    for (Table table : tables) {
      execute(target, "DELETE FROM " + table.name()); // What its migrations put there.
      copy(table, source, target);
    }
    target.commit();
    target.setAutoCommit(true);
  }

  private static void copy(Table table, Connection source, Connection target) throws SQLException {
    String marks = String.join(", ", Collections.nCopies(table.columns().size(), "?"));
    try (Statement select = source.createStatement();
        PreparedStatement insert =
            target.prepareStatement(
                "INSERT INTO %s (%s) VALUES (%s)"
                    .formatted(table.name(), table.columnList(), marks))) {
      select.setFetchSize(BATCH);
      try (ResultSet rows =
          select.executeQuery("SELECT %s FROM %s".formatted(table.columnList(), table.name()))) {
        for (int count = 1; rows.next(); count++) {
          int at = 0;
          for (Column column : table.columns()) {
            at++;
            // SQLite keeps a truth value as a number.
            Object value =
                column.type().equals("BOOLEAN") ? rows.getBoolean(at) : rows.getObject(at);
            if (rows.wasNull()) {
              insert.setNull(at, Types.NULL);
            } else {
              insert.setObject(at, value);
            }
          }
          insert.addBatch();
          if (count % BATCH == 0) {
            insert.executeBatch();
          }
        }
      }
      insert.executeBatch();
    }
  }

  /** In the order in which they were made, and so each after those that it refers to. */
  private static List<Table> tables(Connection sqlite) {
    Sql db = new Sql(sqlite);
    return db
        .select(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name <>"
                + " 'flyway_schema_history' ORDER BY rowid")
        .list(Row::asText)
        .stream()
        .map(name ->
            new Table(
                name,
                db.select("SELECT name, type FROM pragma_table_info(?)", name)
                    .list(row -> new Column(row.text("name"), row.text("type")))))
        .toList();
  }

  private static int version(Connection connection) {
    return new Sql(connection)
        .select("SELECT MAX(CAST(version AS INTEGER)) FROM flyway_schema_history")
        .one(Row::asInteger);
  }

  private static void execute(Connection connection, String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }

  private static CubbyException failure(SQLException cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The store could not be copied: "
            + Texts.abbreviate(String.valueOf(cause.getMessage()), 300),
        "Check that the database can be reached and has room, then run this again.",
        cause);
  }
}
