package dev.cubby.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.ds.PGSimpleDataSource;

/** The store that several servers can share. */
public final class Postgres {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/@]*)(?::(?<password>.*))?@)?(?<rest>[^@]+)");

  /** So that a server whose machine has died lets go of its locks within half a minute. */
  private static final String SESSION =
      "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
          + " -c idle_in_transaction_session_timeout=60s";

  private static final int SILENCE_SECONDS = 120;

  private Postgres() {}

  /**
   * Connects and migrates.
   *
   * @param url as PostgreSQL's own tools or JDBC write it
   * @throws CubbyException {@code INVALID} for another text, {@code UNAVAILABLE} if it cannot
   *     connect. Neither repeats the password.
   */
  public static Store open(String url, int connections) {
    PGSimpleDataSource source = source(url);
    try (Connection _ = source.getConnection()) {
      // Flyway would say the same at much greater length.
    } catch (SQLException e) {
      throw unusable(e);
    }
    Pool pool = new Pool(source, connections, _ -> {});
    return new Store(pool, pool, new PostgresPeers(source));
  }

  /** Whether a server has run on it. Migrates nothing, and fails like {@link #open}. */
  static boolean isUsed(String url) {
    try (Connection connection = source(url).getConnection()) {
      Sql db = new Sql(connection);
      return db.select("SELECT to_regclass('projects') IS NOT NULL").one(Row::asFlag)
          && db.select("SELECT EXISTS (SELECT 1 FROM projects)").one(Row::asFlag);
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  private static CubbyException unusable(SQLException cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "PostgreSQL cannot be used: %s".formatted(cause.getMessage()),
        "Check store.url (the chart's postgres.url), and that its database exists.",
        cause);
  }

  static PGSimpleDataSource source(String url) {
    Matcher parts = URL.matcher(url.strip());
    PGSimpleDataSource source = new PGSimpleDataSource();
    try {
      if (!parts.matches()) {
        throw new IllegalArgumentException();
      }
      source.setUrl("jdbc:postgresql://" + parts.group("rest"));
    } catch (IllegalArgumentException _) {
      throw CubbyException.invalid(
          "The setting store.url is not a URL of PostgreSQL.",
          "Write it as postgresql://user:password@host:5432/database.");
    }
    Optional.ofNullable(parts.group("user")).map(Postgres::decode).ifPresent(source::setUser);
    Optional.ofNullable(parts.group("password"))
        .map(Postgres::decode)
        .ifPresent(source::setPassword);
    source.setApplicationName("cubby");
    source.setOptions((SESSION + " " + requireNonNullElse(source.getOptions(), "")).strip());
    source.setTcpKeepAlive(true);
    source.setSocketTimeout(SILENCE_SECONDS);
    return source;
  }

  /** A plus is no space here, and a percent sign that begins no escape stands for itself. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
