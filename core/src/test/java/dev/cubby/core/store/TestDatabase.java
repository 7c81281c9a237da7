package dev.cubby.core.store;

import java.nio.file.Path;

/** The databases that must both run the store's SQL. */
public enum TestDatabase {
  SQLITE,
  POSTGRESQL;

  /** Opens the database that belongs to {@code directory}, which is empty the first time. */
  public Store open(Path directory) {
    return switch (this) {
      case SQLITE -> Sqlite.open(directory.resolve("a folder's ?name #1.db"));
      case POSTGRESQL -> Postgres.open(TestPostgres.url(directory), 10);
    };
  }
}
