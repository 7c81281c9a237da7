package dev.cubby.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** A real PostgreSQL server on loopback, started on first use and removed when the tests end. */
public final class TestPostgres {
  private static final String PASSWORD = Ids.randomText(20);
  private static final int PORT = start();

  private TestPostgres() {}

  /** The URL of a schema of {@code owner}'s own. */
  public static String url(Path owner) {
    String url =
        "jdbc:postgresql://127.0.0.1:%d/postgres?user=cubby&password=%s".formatted(PORT, PASSWORD);
    String schema = "s" + Secrets.hash(owner.toString()).substring(0, 16);
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE SCHEMA IF NOT EXISTS " + schema);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return url + "&currentSchema=" + schema;
  }

  private static int start() {
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      Path bin =
          versions
              .map(version -> version.resolve("bin"))
              .filter(folder -> Files.exists(folder.resolve("initdb")))
              .findFirst()
              .orElseThrow();
      Path home = Files.createTempDirectory("cubby-postgres");
      Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx------"));
      Files.writeString(home.resolve("password"), PASSWORD);
      run(home, "chown", "-R", "65534", ".");
      int port = freePort();
      asNobody(
          home,
          bin.resolve("initdb"),
          "-D",
          "data",
          "-U",
          "cubby",
          "-A",
          "scram-sha-256",
          "--pwfile=password",
          "-E",
          "UTF8",
          "--locale=C",
          "--lc-ctype=C.UTF-8",
          "--no-sync");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(bin, home)));
      asNobody(
          home,
          bin.resolve("pg_ctl"),
          "start",
          "-w",
          "-D",
          "data",
          "-l",
          "log",
          "-o",
          "-F -h 127.0.0.1 -k '' -p " + port);
      return port;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "These tests need PostgreSQL's server; scripts/test installs it", e);
    }
  }

  private static void stop(Path bin, Path home) {
    try {
      asNobody(home, bin.resolve("pg_ctl"), "stop", "-w", "-m", "fast", "-D", "data");
      run(home.getParent(), "rm", "-rf", home.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** PostgreSQL refuses to run as root. */
  private static void asNobody(Path home, Path program, String... arguments) throws IOException {
    Stream<String> prefix =
        Stream.of(
            "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", program.toString());
    run(home, Stream.concat(prefix, Stream.of(arguments)).toArray(String[]::new));
  }

  private static void run(Path directory, String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed:\n" + output);
    }
  }
}
