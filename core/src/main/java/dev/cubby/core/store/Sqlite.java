package dev.cubby.core.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The embedded store. */
public final class Sqlite {
  private static final int READERS = 4;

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
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl("jdbc:sqlite:" + file.toUri());
    // SQLite has one writer. Queueing for a single connection is fairer than its busy loop.
    return new Store(pool("readers", source, READERS), pool("writer", source, 1));
  }

  private static HikariDataSource pool(String name, SQLiteDataSource source, int size) {
    HikariConfig config = new HikariConfig();
    config.setPoolName(name);
    config.setDataSource(source);
    config.setMaximumPoolSize(size);
    config.setMaxLifetime(0);
    return new HikariDataSource(config);
  }
}
