package dev.cubby.core.store;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;

/**
 * A migrated database. Everything that must be unique or exclusive is enforced here, in SQL that
 * SQLite and PostgreSQL both run. Do nothing slow, and open no second transaction, inside {@link
 * #write}.
 */
public final class Store implements AutoCloseable {
  private final HikariDataSource readers;
  private final HikariDataSource writers;
  private final Map<Connection, Sql> sessions = new ConcurrentHashMap<>();

  private final AtomicLong commits = new AtomicLong();

  /** Migrates the database and takes over both pools, which may be one. */
  public Store(HikariDataSource readers, HikariDataSource writers) {
    this.readers = readers;
    this.writers = writers;
    Flyway.configure()
        .dataSource(readers)
        .locations("classpath:dev/cubby/core/store")
        .ignoreMigrationPatterns(
            new String[0]) // Refuse a database that a later Cubby has migrated.
        .load()
        .migrate();
  }

  /** Runs queries; each sees all that was committed before it. */
  public <T> T read(Function<Sql, T> queries) {
    try (Connection pooled = readers.getConnection()) {
      return queries.apply(session(pooled));
    } catch (SQLException e) {
      throw new IllegalStateException("The store cannot be read", e);
    }
  }

  /** Runs one transaction, which an exception rolls back. */
  public <T> T write(Function<Sql, T> transaction) {
    try (Connection pooled = writers.getConnection()) {
      pooled.setAutoCommit(false);
      boolean committed = false;
      try {
        T result = transaction.apply(session(pooled));
        pooled.commit();
        committed = true;
        commits.incrementAndGet();
        return result;
      } finally {
        if (!committed) {
          pooled.rollback();
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException("The store cannot be written", e);
    }
  }

  /** As {@link #write}, with no result. */
  public void change(Consumer<Sql> transaction) {
    write(db -> {
      transaction.accept(db);
      return true;
    });
  }

  /** Rises with each transaction of this server, before {@link #write} returns. */
  public long commits() {
    return commits.get();
  }

  boolean isClosed() {
    return readers.isClosed();
  }

  @Override
  public void close() {
    readers.close();
    writers.close();
  }

  /** The pool closes the statements of its own wrapper, so they are kept on the real connection. */
  private Sql session(Connection pooled) throws SQLException {
    Connection real = pooled.unwrap(Connection.class);
    if (!sessions.containsKey(real)) {
      sessions.values().removeIf(Sql::isClosed);
    }
    return sessions.computeIfAbsent(real, Sql::new);
  }
}
