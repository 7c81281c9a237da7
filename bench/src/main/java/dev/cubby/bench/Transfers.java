package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A large file in and out of a sandbox, and through its gateway. curl moves all of them. */
record Transfers(Machine machine, CubbyEngine cubby, Path scratch, int megabytes) {
  private static final int ROUNDS = 3;
  private static final double TARGET = 0.5;

  void measure(Scorecard card) throws Exception {
    Path file = scratch.resolve("large");
    run(
        "sh",
        "-c",
        "head -c %d000000 /dev/urandom > \"$0\"; sync \"$0\"".formatted(megabytes),
        file.toString());
    HttpServer plain = serve(file);
    String id = cubby.startIdle();
    try {
      int port = plain.getAddress().getPort();
      String direct = "http://127.0.0.1:%d/".formatted(port);
      String files = cubby.url() + "/%s/files?path=large".formatted(id);
      Path header =
          Files.writeString(scratch.resolve("header"), "Authorization: " + cubby.bearer());
      // Each upload makes a new file. The last one goes first, outside the time.
      double in =
          speed(
              () -> Files.deleteIfExists(scratch.resolve("copy")),
              () -> curl("-T", file.toString(), direct));
      double out = speed(() -> curl(direct));
      add(
          card,
          "File in",
          speed(
              () -> cubby.run(id, List.of("rm", "-f", "large")),
              () -> curl("-H", "@" + header, "-T", file.toString(), files)),
          in);
      add(card, "File out", speed(() -> curl("-H", "@" + header, files)), out);
      List<String> fetch = List.of("curl", "-fsSo/dev/null", "host.cubby.internal:" + port);
      add(card, "Through the gateway", speed(() -> cubby.run(id, fetch)), out);
    } finally {
      plain.stop(0);
      cubby.remove(id);
    }
  }

  /** Sends the file, and keeps what it is sent in another. */
  private HttpServer serve(Path file) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            if (exchange.getRequestMethod().equals("PUT")) {
              try (OutputStream copy = Files.newOutputStream(scratch.resolve("copy"))) {
                copy(exchange.getRequestBody(), copy);
              }
              exchange.sendResponseHeaders(204, -1);
            } else {
              exchange.sendResponseHeaders(200, Files.size(file));
              try (InputStream content = Files.newInputStream(file)) {
                copy(content, exchange.getResponseBody());
              }
            }
          }
        });
    server.start();
    return server;
  }

  private static void copy(InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[256 << 10];
    for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
      out.write(buffer, 0, count);
    }
  }

  private void add(Scorecard card, String what, double speed, double plain) {
    card.atLeast(
        "%s, %,d MB, against a plain loopback copy".formatted(what, megabytes),
        Scorecard.pair(speed, plain, "MB/s"),
        speed / plain,
        TARGET);
  }

  private double speed(Measurements.Action transfer) throws Exception {
    return speed(() -> {}, transfer);
  }

  private double speed(Measurements.Action prepare, Measurements.Action transfer) throws Exception {
    Samples samples = new Samples();
    for (int round = 0; round < ROUNDS; round++) {
      prepare.run();
      machine.awaitQuiet();
      samples.time(transfer);
    }
    return megabytes * 1000 / samples.medianMillis();
  }

  private static void curl(String... arguments) throws Exception {
    run(
        Stream.concat(
                Stream.of("curl", "--disable", "-fsSo/dev/null", "--noproxy", "*"),
                Stream.of(arguments))
            .toArray(String[]::new));
  }

  static void run(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    Engine.succeeded(new String(process.getInputStream().readAllBytes(), UTF_8), process.waitFor());
  }
}
