package dev.cubby.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two servers on one PostgreSQL. */
final class PeersTest {
  private Store one;
  private Store other;

  @BeforeEach
  void open(@TempDir Path directory) {
    one = TestDatabase.POSTGRESQL.open(directory);
    other = TestDatabase.POSTGRESQL.open(directory);
  }

  @AfterEach
  void close() {
    one.close();
    other.close();
  }

  @Test
  void oneLeadsUntilItDies() {
    assertThat(one.locks().leads()).isTrue();
    assertThat(other.locks().leads()).isFalse();
    assertThat(one.locks().leads()).isTrue();

    one.close();

    await().until(other.locks()::leads);
  }

  @Test
  void aLockAdmitsOneThreadOfAllServers() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    List<Callable<Integer>> visits = new ArrayList<>();
    for (int at = 0; at < 20; at++) {
      Store store = at % 2 == 0 ? one : other;
      visits.add(() -> {
        try (Locks.Held _ = store.locks().take("door")) {
          int present = inside.incrementAndGet();
          assertThat(one.locks().tryTake("door")).isEmpty();
          assertThat(other.locks().tryTake("door")).isEmpty();
          inside.decrementAndGet();
          return present;
        }
      });
    }
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(threads.invokeAll(visits)).map(Future::resultNow).containsOnly(1);
    }
    assertThat(other.locks().tryTake("door")).isPresent();
  }

  @Test
  void anInterruptedThreadCostsItsServerNoLock() {
    assertThat(one.locks().leads()).isTrue();

    Thread.currentThread().interrupt();
    one.locks().take("door").close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(other.locks().leads()).isFalse();
  }

  @Test
  void whatOneTellsTheOtherHears() {
    Set<String> heard = ConcurrentHashMap.newKeySet();
    other.peers().listen(heard::add);
    Hints hints = one.hints();

    await()
        .until(() -> {
          hints.changedHere("private");
          hints.changed("public");
          return heard.contains("public");
        });

    assertThat(heard).doesNotContain("private");
  }

  @Test
  void theLoserOfADeadlockIsRunAgain() throws Exception {
    one.change(db -> db.execute("INSERT INTO servers VALUES ('a', 0), ('b', 0)"));
    Phaser bothHoldOne = new Phaser(2);
    Function<String, Callable<Integer>> crossing =
        order ->
            () ->
                one.write(db -> {
                  String raise = "UPDATE servers SET alive_until = alive_until + 1 WHERE name = ?";
                  db.execute(raise, order.substring(0, 1));
                  if (bothHoldOne.getPhase() == 0) {
                    bothHoldOne.arriveAndAwaitAdvance();
                  }
                  return db.execute(raise, order.substring(1));
                });

    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(threads.invokeAll(List.of(crossing.apply("ab"), crossing.apply("ba"))))
          .map(Future::resultNow)
          .containsOnly(1);
    }

    List<Long> counts =
        one.read(db -> db.select("SELECT alive_until FROM servers").list(Row::asNumber));
    assertThat(counts).containsExactly(2L, 2L);
  }

  @Test
  void aUrlThatCannotBeUsedIsRefusedWithoutItsPassword() {
    for (String url :
        List.of("mysql://me:hush@127.0.0.1/db", "postgres://me:hush@%+@127.0.0.1:1/db")) {
      assertThatThrownBy(() -> Postgres.open(url, 2))
          .isInstanceOfSatisfying(
              CubbyException.class,
              e -> assertThat(e.problem().toString()).contains("store.url").doesNotContain("hush"));
    }
  }
}
