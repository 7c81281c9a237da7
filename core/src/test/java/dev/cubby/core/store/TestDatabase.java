package dev.cubby.core.store;

import java.nio.file.Path;
import org.postgresql.ds.PGSimpleDataSource;

/** The databases that must both run the store's SQL. */
public enum TestDatabase {
  SQLITE,
  POSTGRESQL;

  /** Opens the database that belongs to {@code directory}, which is empty the first time. */
  public Store open(Path directory) {
    return switch (this) {
      case SQLITE -> Sqlite.open(directory.resolve("a folder's ?name #1.db"));
      case POSTGRESQL -> {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(TestPostgres.url(directory));
        Pool pool = new Pool(source, 10, _ -> {});
        yield new Store(pool, pool);
      }
    };
  }
}
