package dev.cubby.core.store;

import java.sql.SQLException;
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
  private final Pool readers;
  private final Pool writers;
  private final AtomicLong commits = new AtomicLong();

  /** Migrates the database and takes over both pools, which may be one. */
  public Store(Pool readers, Pool writers) {
    this.readers = readers;
    this.writers = writers;
    Flyway.configure()
        .dataSource(readers.source())
        .locations("classpath:dev/cubby/core/store")
        // Refuse a database that a later Cubby has migrated.
        .ignoreMigrationPatterns(new String[0])
        .load()
        .migrate();
  }

  /** Runs queries; each sees all that was committed before it. */
  public <T> T read(Function<Sql, T> queries) {
    try {
      return readers.lend(queries::apply);
    } catch (SQLException e) {
      throw new IllegalStateException("The store cannot be read", e);
    }
  }

  /** Runs one transaction, which an exception rolls back. */
  public <T> T write(Function<Sql, T> transaction) {
    try {
      T result = writers.lend(db -> db.inTransaction(transaction));
      commits.incrementAndGet();
      return result;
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
}
