package dev.cubby.core.store;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * Lends out a fixed number of connections, each with its prepared statements.
 *
 * <p>HikariCP cannot serve here. It spins while it hands a connection to a waiter, and as many
 * spinning virtual threads as there are cores keep that waiter from ever running.
 */
final class Pool implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final DataSource source;
  private final Consumer<Sql> setUp;
  private final Semaphore turns;
  private final Deque<Sql> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  /** Something done with a connection. */
  interface Work<T> {
    T run(Sql db) throws SQLException;
  }

  /** {@code setUp} runs on each new connection. */
  Pool(DataSource source, int size, Consumer<Sql> setUp) {
    this.source = source;
    this.setUp = setUp;
    this.turns = new Semaphore(size);
  }

  DataSource source() {
    return source;
  }

  /** A connection that breaks meanwhile is replaced for the next borrower. */
  <T> T lend(Work<T> work) throws SQLException {
    awaitTurn();
    Sql db = idle.pollFirst();
    try {
      if (closed) {
        throw new SQLException("The store is closed");
      }
      if (db == null) {
        db = open();
      }
      return work.run(db);
    } finally {
      if (db != null && !db.isClosed()) {
        idle.addFirst(db); // The last one used has the most statements prepared.
      } else if (db != null) {
        closeIdle(); // What broke one has probably broken them all.
      }
      turns.release();
      if (closed) {
        close();
      }
    }
  }

  boolean isClosed() {
    return closed;
  }

  /** A connection that is lent out is closed when it comes back. */
  @Override
  public void close() {
    closed = true;
    closeIdle();
  }

  private void closeIdle() {
    for (Sql db; (db = idle.pollFirst()) != null; ) {
      db.close();
    }
  }

  private Sql open() throws SQLException {
    Sql db = new Sql(source.getConnection());
    try {
      setUp.accept(db);
      return db;
    } catch (RuntimeException e) {
      db.close();
      throw e;
    }
  }

  private void awaitTurn() throws SQLException {
    try {
      // The first try ignores an interrupt, so that work which is being ended can record its end.
      if (!turns.tryAcquire() && !turns.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw new SQLException(
            "No connection came free in " + PATIENCE.toSeconds() + " s", "08001");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("Interrupted while waiting for a connection", e);
    }
  }
}
