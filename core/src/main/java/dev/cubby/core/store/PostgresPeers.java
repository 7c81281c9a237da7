package dev.cubby.core.store;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.Ids;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Peers by PostgreSQL's advisory locks and notifications, on three connections of their own. */
final class PostgresPeers implements Peers {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresPeers.class);

  /** Advisory locks belong to the database, and an installation may have only a schema of it. */
  private static final String KEY = "hashtextextended(current_schema() || ' ' || ?, 0)";

  /** A notification holds up to 8,000 bytes. */
  private static final int MAX_MESSAGE = 6000;

  private static final int MAX_UNTOLD = 10_000;
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int SILENCE_MILLIS = 10_000;

  private final String sender = Ids.randomText(12);
  private final DataSource source;
  private final Pool locks;
  private final Pool telling;
  private final BlockingQueue<String> untold = new ArrayBlockingQueue<>(MAX_UNTOLD);
  private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
  private final List<Thread> threads;

  PostgresPeers(DataSource source) {
    this.source = source;
    this.locks = new Pool(source, 1, _ -> {});
    this.telling = new Pool(source, 1, _ -> {});
    this.threads =
        List.of(
            Thread.ofVirtual().name("tell-peers").start(() -> repeat(this::tellNext)),
            Thread.ofVirtual().name("hear-peers").start(() -> repeat(this::hear)));
  }

  @Override
  public boolean tryLock(String name) {
    return ask("SELECT pg_try_advisory_lock(" + KEY + ")", name);
  }

  @Override
  public void unlock(String name) {
    try {
      var _ = ask("SELECT pg_advisory_unlock(" + KEY + ")", name);
    } catch (IllegalStateException e) {
      LOG.debug("The lock {} went with its connection", name, e);
    }
  }

  @Override
  public void tell(String subject) {
    var _ = untold.offer(subject);
  }

  @Override
  public void listen(Consumer<String> listener) {
    listeners.add(listener);
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
    locks.close();
    telling.close();
  }

  /** On a thread of its own: an interrupt would close the connection, and free every lock. */
  private boolean ask(String query, String name) {
    try {
      return CompletableFuture.supplyAsync(
              () -> {
                try {
                  return locks.lend(db -> db.select(query, name).one(Row::asFlag));
                } catch (SQLException e) {
                  throw new IllegalStateException(e);
                }
              },
              Thread::startVirtualThread)
          .join();
    } catch (CompletionException e) {
      throw new IllegalStateException(
          "The store cannot be reached", requireNonNull(e.getCause()).getCause());
    }
  }

  /** What gathers while one message is on its way goes together in the next. */
  private void tellNext() throws SQLException, InterruptedException {
    Set<String> subjects = new HashSet<>();
    int length = 0;
    for (String next = untold.take();
        next != null;
        next = length < MAX_MESSAGE ? untold.poll() : null) {
      length += subjects.add(next) ? next.length() + 1 : 0;
    }
    String message = sender + "\n" + String.join("\n", subjects);
    telling.lend(db -> db.select("SELECT pg_notify('cubby', ?)", message).list(_ -> true));
  }

  private void hear() throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      while (!Thread.currentThread().isInterrupted()) {
        statement.execute("LISTEN cubby"); // Again after each silence, to notice a dead connection.
        PGNotification[] heard;
        do {
          heard = connection.unwrap(PGConnection.class).getNotifications(SILENCE_MILLIS);
          Stream.of(heard).map(PGNotification::getParameter).forEach(this::pass);
        } while (heard.length > 0);
      }
    }
  }

  private void pass(String message) {
    if (!message.startsWith(sender)) {
      message.lines().skip(1).forEach(subject -> listeners.forEach(each -> each.accept(subject)));
    }
  }

  private interface Round {
    void run() throws SQLException, InterruptedException;
  }

  private static void repeat(Round round) {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try {
          round.run();
        } catch (SQLException | IllegalStateException e) {
          LOG.debug("Hints do not pass between the servers for now", e);
          Thread.sleep(RETRY);
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }
}
