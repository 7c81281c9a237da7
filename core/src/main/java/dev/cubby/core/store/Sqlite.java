package dev.cubby.core.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The embedded store. */
public final class Sqlite {
  private static final Logger LOG = LoggerFactory.getLogger(Sqlite.class);
  private static final int READERS = 4;
  private static final Duration CHECKPOINT_PAUSE = Duration.ofSeconds(1);

  /** In pages of 4 KiB. Only a log that outgrows this between checkpoints makes a commit wait. */
  private static final int LONGEST_LOG = 16_384;

  private Sqlite() {}

  /** Opens a database file, making it if missing. */
  public static Store open(Path file) {
    SQLiteConfig config = new SQLiteConfig();
    // A commit survives a crash of the server; a power cut may lose the last few, never the file.
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
    config.setJournalSizeLimit(64 << 20);
    config.enforceForeignKeys(true);
    config.setBusyTimeout(10_000);
    config.setGetGeneratedKeys(false);
    SQLiteDataSource source =
        new SQLiteDataSource(config) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            UnicodeLower.install(connection);
            return connection;
          }
        };
    source.setUrl("jdbc:sqlite:" + file.toUri());
    // SQLite has one writer. Queueing for a single connection is fairer than its busy loop.
    Store store = new Store(pool(source, READERS), pool(source, 1), Peers.NONE);
    Thread.ofPlatform().name("checkpoints").daemon().start(() -> checkpoint(store));
    return store;
  }

  /** Whether it is locked, or cannot write. */
  static boolean isAway(SQLException failure) {
    return failure instanceof SQLiteException
        && Stream.of(
                SQLiteErrorCode.SQLITE_BUSY,
                SQLiteErrorCode.SQLITE_FULL,
                SQLiteErrorCode.SQLITE_IOERR)
            .anyMatch(each -> each.code == failure.getErrorCode());
  }

  /** Makes no file if there is none. */
  static DataSource reader(Path file) {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    config.setBusyTimeout(10_000);
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl("jdbc:sqlite:" + file.toUri());
    return source;
  }

  /** A checkpoint waits for the disk, which by default some unlucky commit would have to do. */
  private static void checkpoint(Store store) {
    while (!store.isClosed()) {
      try {
        store.read(db -> db.select("PRAGMA wal_checkpoint(PASSIVE)").one(Row::asNumber));
      } catch (IllegalStateException e) {
        LOG.debug("A checkpoint failed; a commit will make up for it", e);
      }
      LockSupport.parkNanos(CHECKPOINT_PAUSE.toNanos());
    }
  }

  private static Pool pool(SQLiteDataSource source, int size) {
    return new Pool(
        source,
        size,
        db -> db.select("PRAGMA wal_autocheckpoint = " + LONGEST_LOG).one(Row::asNumber));
  }
}
