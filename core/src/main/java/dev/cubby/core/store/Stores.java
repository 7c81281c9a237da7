package dev.cubby.core.store;

import dev.cubby.core.settings.Settings;
import java.nio.file.Path;
import javax.sql.DataSource;

/** Finds the store that the settings choose. {@code folder} is the server's own. */
public final class Stores {
  private static final String FILE = "cubby.db";

  private Stores() {}

  public static Store open(Settings settings, Path folder) {
    String url = settings.get(Settings.STORE_URL);
    return url.isEmpty()
        ? Sqlite.open(folder.resolve(FILE))
        : Postgres.open(url, settings.get(Settings.STORE_CONNECTIONS));
  }

  /** Connections that make and migrate nothing. */
  static DataSource source(Settings settings, Path folder) {
    String url = settings.get(Settings.STORE_URL);
    return url.isEmpty() ? Sqlite.reader(folder.resolve(FILE)) : Postgres.source(url);
  }
}
