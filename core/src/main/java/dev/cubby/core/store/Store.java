package dev.cubby.core.store;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.Type;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.argument.ArgumentFactory;
import org.jdbi.v3.core.config.ConfigRegistry;
import org.jdbi.v3.core.generic.GenericTypes;
import org.jspecify.annotations.Nullable;

/**
 * A migrated database. Everything that must be unique or exclusive is enforced here, in SQL that
 * SQLite and PostgreSQL both run.
 *
 * <p>Ids and enums bind as text, instants and durations as milliseconds; {@link Row} reads them
 * back. Do nothing slow, and open no second transaction, inside {@link #write}.
 */
public final class Store implements AutoCloseable {
  private final List<HikariDataSource> pools;
  private final Jdbi readers;
  private final Jdbi writers;

  /** Migrates the database and takes over both pools, which may be one. */
  public Store(HikariDataSource readers, HikariDataSource writers) {
    this.pools = List.of(readers, writers);
    this.readers = Jdbi.create(readers).registerArgument(new Arguments());
    this.writers = Jdbi.create(writers).registerArgument(new Arguments());
    Flyway.configure()
        .dataSource(readers)
        .locations("classpath:dev/cubby/core/store")
        .ignoreMigrationPatterns(
            new String[0]) // Refuse a database that a later Cubby has migrated.
        .load()
        .migrate();
  }

  /** Runs queries; each sees all that was committed before it. */
  public <T extends @Nullable Object> T read(Function<Handle, T> queries) {
    try (Handle handle = readers.open()) {
      return queries.apply(handle);
    }
  }

  /** Runs one transaction, which an exception rolls back. */
  public <T> T write(Function<Handle, T> transaction) {
    return writers.inTransaction(transaction::apply);
  }

  /** As {@link #write}, with no result. */
  public void change(Consumer<Handle> transaction) {
    writers.useTransaction(transaction::accept);
  }

  @Override
  public void close() {
    pools.forEach(HikariDataSource::close);
  }

  /** Only a preparable factory takes precedence over Jdbi's own, which binds a timestamp. */
  private static final class Arguments implements ArgumentFactory.Preparable {
    @Override
    public Optional<Function<Object, Argument>> prepare(Type type, ConfigRegistry config) {
      Class<?> kind = GenericTypes.getErasedType(type);
      boolean ours =
          kind == Instant.class || kind == Duration.class || kind.isEnum() || kind.isRecord();
      return ours ? Optional.of(Arguments::argument) : Optional.empty();
    }

    private static Argument argument(@Nullable Object value) {
      return (at, statement, _) -> {
        switch (value) {
          case null -> statement.setNull(at, Types.NULL);
          case Instant instant -> statement.setLong(at, instant.toEpochMilli());
          case Duration duration -> statement.setLong(at, duration.toMillis());
          default -> statement.setString(at, value.toString());
        }
      };
    }
  }
}
