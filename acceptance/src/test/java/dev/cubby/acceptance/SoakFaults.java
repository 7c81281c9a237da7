package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.OwnedSandbox;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.StartRequest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import org.apache.commons.io.function.Uncheck;

/**
 * The harm that the soak does. The server's folder is on a small file system, which it can fill.
 */
final class SoakFaults implements AutoCloseable {
  private final TestInstallation cubby;
  private final Path folder;

  /** Restarts the installation, with the server's folder moved and small disks for sandboxes. */
  SoakFaults(TestInstallation cubby) throws IOException {
    this.cubby = cubby;
    this.folder = cubby.data().resolve("server");
    cubby.terminate();
    String move =
        """
        mv "$0" "$0.old"; mkdir "$0"; mount -t tmpfs -o size=512m soak "$0"
        cp -a "$0.old/." "$0"; rm -r "$0.old"
        """;
    Outcome.of("sh", "-ec", move, folder.toString()).succeeded();
    Files.writeString(
        cubby.data().resolve("cubby.conf"), "sandbox.disk = 64 MiB\n", StandardOpenOption.APPEND);
    cubby.up();
  }

  /** One kill, amid another fault. */
  void strike(int round, FlakyProxy proxy, Random random, Duration longest) throws Exception {
    Thread.sleep(1000 + random.nextInt(3000)); // The clients get on with their work.
    try (Closeable fault =
        switch (round % 4) {
          case 0 -> {
            proxy.cutAll();
            yield () -> {};
          }
          case 1 -> lockTheStore();
          case 2 -> fillASandbox();
          default -> fillTheServersDisk();
        }) {
      Thread.sleep(random.nextLong(round % 2 == 0 ? 1000 : longest.toMillis()));
      cubby.whileDead(
          random.nextBoolean() ? TestInstallation.Part.SERVER : TestInstallation.Part.WORKER,
          () -> Uncheck.run(fault::close));
    }
  }

  @Override
  public void close() {
    Outcome.of("umount", "--lazy", folder.toString()).succeeded();
  }

  private Closeable lockTheStore() throws SQLException {
    Connection store = connect();
    execute(store, "BEGIN IMMEDIATE");
    return () -> {
      try {
        store.close();
      } catch (SQLException e) {
        throw new IOException(e);
      }
    };
  }

  private Closeable fillASandbox() {
    StartRequest request =
        StartRequest.builder()
            .size(0.5)
            .checkpoints(true)
            .waitUpTo(SandboxFixture.PATIENCE)
            .build();
    try (OwnedSandbox hog = cubby.client().retryingFor(SandboxFixture.PATIENCE).open(request)) {
      ExecRequest fill =
          ExecRequest.shell("cat /dev/zero > full").waitUpTo(SandboxFixture.PATIENCE).build();
      assertThat(hog.exec(fill).exitCode()).isNotZero();
    }
    return () -> {};
  }

  /** Returns once a write has been refused for it. */
  private Closeable fillTheServersDisk() throws SQLException {
    try (Connection store = connect()) {
      execute(store, "PRAGMA wal_checkpoint(TRUNCATE)"); // Or the log would have room left.
    }
    Path ballast = folder.resolve("ballast");
    SandboxFixture.patiently()
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(() -> {
          Outcome.of("sh", "-c", "cat /dev/zero >> \"$0\"", ballast.toString());
          assertThatThrownBy(
                  () -> cubby.client().secrets().set(SecretRequest.of("LARGE", "x".repeat(30_000))))
              .hasMessageContaining("The server's disk is full");
        });
    return () -> Files.deleteIfExists(ballast);
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sqlite:" + folder.resolve("cubby.db").toUri() + "?busy_timeout=60000");
  }

  private static void execute(Connection store, String sql) throws SQLException {
    try (Statement statement = store.createStatement()) {
      statement.execute(sql);
    }
  }
}
