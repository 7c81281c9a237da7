package dev.cubby.core.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;

/**
 * A migrated database. Everything that must be unique or exclusive is enforced here, in SQL that
 * SQLite and PostgreSQL both run. Do nothing slow, and open no second transaction, inside {@link
 * #write}.
 */
public final class Store implements AutoCloseable {
  /** The number of the last migration. */
  public static final int VERSION = 21;

  private static final String DEADLOCK = "40P01";
  private static final int ATTEMPTS = 5;
  private static final Duration RETRY = Duration.ofSeconds(1);

  private final Peers peers;
  private final Locks locks;
  private final Pool readers;
  private final Pool writers;
  private final AtomicLong commits = new AtomicLong();

  /** Migrates the database and takes over both pools, which may be one. */
  Store(Pool readers, Pool writers, Peers peers) {
    this.peers = peers;
    this.locks = new Locks(peers);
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

  /**
   * Runs one transaction, which an exception rolls back. If it is the one to lose a deadlock, it is
   * run again.
   */
  public <T> T write(Function<Sql, T> transaction) {
    for (int attempt = 1; ; attempt++) {
      try {
        T result = writers.lend(db -> db.inTransaction(transaction));
        commits.incrementAndGet();
        return result;
      } catch (SQLException e) {
        throw new IllegalStateException("The store cannot be written", e);
      } catch (IllegalStateException e) {
        if (attempt == ATTEMPTS
            || !(e.getCause() instanceof SQLException cause
                && DEADLOCK.equals(cause.getSQLState()))) {
          throw e;
        }
      }
    }
  }

  /**
   * Whether a read or write failed because the database cannot be reached, takes no connections, is
   * full, or is locked from outside.
   */
  public static boolean isAway(RuntimeException failure) {
    return failure.getCause() instanceof SQLException cause
        && (String.valueOf(cause.getSQLState()).matches("08...|57P0.|55000|53[13]00")
            || Sqlite.isAway(cause));
  }

  public Locks locks() {
    return locks;
  }

  Peers peers() {
    return peers;
  }

  /** New hints, which also reach the other servers. */
  public Hints hints() {
    return new Hints(peers);
  }

  /** As {@link #write}, with no result. */
  public void change(Consumer<Sql> transaction) {
    write(db -> {
      transaction.accept(db);
      return true;
    });
  }

  /**
   * A change that ends some work, which would otherwise look unfinished until a restart. While the
   * store {@linkplain #isAway is away}, it returns at once and the change is made later. No new
   * work can begin meanwhile, so no more of these wait than there was work under way.
   */
  public void settle(Consumer<Sql> ending) {
    if (!tryTo(ending)) {
      Thread.startVirtualThread(() -> {
        do {
          LockSupport.parkNanos(RETRY.toNanos());
        } while (!isClosed() && !tryTo(ending));
      });
    }
  }

  private boolean tryTo(Consumer<Sql> transaction) {
    try {
      change(transaction);
      return true;
    } catch (IllegalStateException e) {
      if (isAway(e)) {
        return false;
      }
      throw e;
    }
  }

  /** Rises with each transaction of this server, before {@link #write} returns. */
  public long commits() {
    return commits.get();
  }

  /** A connection of the caller's own. */
  Connection connect() throws SQLException {
    return writers.source().getConnection();
  }

  boolean isClosed() {
    return readers.isClosed();
  }

  @Override
  public void close() {
    peers.close();
    readers.close();
    writers.close();
  }
}
