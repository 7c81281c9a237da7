package dev.cubby.core.store;

import java.sql.Connection;
import java.sql.SQLException;
import org.sqlite.Function;

/** Stands in for SQLite's {@code LOWER}, which knows only ASCII. Each connection needs its own. */
final class UnicodeLower extends Function {
  static void install(Connection connection) throws SQLException {
    create(connection, "lower", new UnicodeLower(), 1, FLAG_DETERMINISTIC);
  }

  @Override
  protected void xFunc() throws SQLException {
    String text = value_text(0);
    if (text == null) {
      result();
      return;
    }
    // Letter by letter and through upper case, so that a final sigma matches any other.
    StringBuilder lower = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            letter -> lower.appendCodePoint(Character.toLowerCase(Character.toUpperCase(letter))));
    result(lower.toString());
  }
}
