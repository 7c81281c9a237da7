package dev.cubby.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class StoreTest {
  @Parameter TestDatabase database;
  @TempDir Path directory;
  @AutoClose private Store store;

  @BeforeEach
  void open() {
    store = database.open(directory);
  }

  @Test
  void anExceptionRollsBackAndLeavesTheConnectionUsable() {
    assertThatThrownBy(() ->
            store.change(db -> {
              db.execute("UPDATE locks SET taken = 7");
              db.execute("INSERT INTO locks VALUES ('admission', 0)");
            }))
        .isInstanceOf(IllegalStateException.class);
    store.change(db -> db.execute("UPDATE locks SET taken = taken + 1"));

    assertThat(taken()).isEqualTo(1);
  }

  @Test
  void anEndingThatFindsTheStoreAwayIsMadeOnceItIsBack() {
    AtomicBoolean away = new AtomicBoolean(true);
    store.settle(db -> {
      db.execute("UPDATE locks SET taken = taken + 1");
      if (away.get()) {
        throw new IllegalStateException(new SQLException("No room", "53100"));
      }
    });
    assertThat(taken()).isZero();

    away.set(false);
    await().until(() -> taken() == 1);
  }

  @Test
  void aBrokenConnectionIsReplaced() {
    assertThatThrownBy(() -> store.change(Sql::close)).hasMessageContaining("cannot be written");

    store.change(db -> db.execute("UPDATE locks SET taken = 2"));
    assertThat(taken()).isEqualTo(2);
  }

  @Test
  void virtualThreadsThatCompeteForConnectionsEndWhenInterrupted() throws InterruptedException {
    for (int round = 0; round < 300; round++) {
      ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
      CountDownLatch reads = new CountDownLatch(40);
      for (int thread = 0; thread < 20; thread++) {
        threads.execute(() -> readUntilInterrupted(reads));
      }
      reads.await();

      threads.shutdownNow();

      assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  private void readUntilInterrupted(CountDownLatch reads) {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        var _ = taken();
        reads.countDown();
        LockSupport.parkNanos(1); // Or two threads would keep the cores to themselves.
      }
    } catch (IllegalStateException _) {
      // Interrupted while it waited.
    }
  }

  private long taken() {
    return store.read(db -> db.select("SELECT taken FROM locks").one(Row::asNumber));
  }

  @Test
  void aDatabaseThatALaterVersionMigratedIsRefused() {
    store.change(db ->
        db.execute(
            """
            INSERT INTO flyway_schema_history (installed_rank, version, description, type, script, installed_by, execution_time, success)
            VALUES (1000, '1000', 'later', 'SQL', 'V1000__later.sql', 'test', 0, TRUE)
            """));

    assertThatThrownBy(() -> database.open(directory)).hasMessageContaining("1000");
  }

  @Test
  void itsVersionIsThatOfTheLastMigration() {
    int last =
        store.read(db ->
            db.select("SELECT MAX(CAST(version AS INTEGER)) FROM flyway_schema_history")
                .one(Row::asInteger));

    assertThat(last).isEqualTo(Store.VERSION);
  }
}
