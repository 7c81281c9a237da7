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
  private static final int ROUNDS = 7;
  private static final double TARGET = 0.5;

  /**
   * One way to move the file.
   *
   * @param prepare runs outside the time
   */
  private record Way(Measurements.Action prepare, Measurements.Action transfer) {
    Way(Measurements.Action transfer) {
      this(() -> {}, transfer);
    }
  }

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
      List<Double> in =
          speeds(
              new Way(
                  beforeUpload(() -> Files.deleteIfExists(scratch.resolve("copy"))),
                  () -> curl("-T", file.toString(), direct)),
              new Way(
                  beforeUpload(() -> cubby.run(id, List.of("rm", "-f", "large"))),
                  () -> curl("-H", "@" + header, "-T", file.toString(), files)));
      add(card, "File in", in.get(1), in.get(0));

      // Or the disks would still be taking the uploads during the downloads.
      Files.delete(scratch.resolve("copy"));
      cubby.run(id, List.of("sync", "large"));
      List<String> fetch = List.of("curl", "-fsSo/dev/null", "host.cubby.internal:" + port);
      List<Double> out =
          speeds(
              new Way(() -> curl(direct)),
              new Way(() -> curl("-H", "@" + header, files)),
              new Way(() -> cubby.run(id, fetch)));
      add(card, "File out", out.get(1), out.get(0));
      add(card, "Through the gateway", out.get(2), out.get(0));
    } finally {
      plain.stop(0);
      cubby.remove(id);
    }
  }

  /** Deletes the last upload, so that each makes a new file, in memory that is ready for it. */
  private Measurements.Action beforeUpload(Measurements.Action delete) {
    return () -> {
      delete.run();
      machine.awaitQuiet();
      Machine.touchFreeMemory(3 * 1_000_000L * megabytes);
    };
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

  /** The median of each way in MB/s. They take turns, so that a drift touches all alike. */
  private List<Double> speeds(Way... ways) throws Exception {
    List<Samples> samples = Stream.of(ways).map(_ -> new Samples()).toList();
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < ways.length; i++) {
        ways[i].prepare().run();
        machine.awaitQuiet();
        samples.get(i).time(ways[i].transfer());
      }
    }
    return samples.stream().map(each -> megabytes * 1000 / each.medianMillis()).toList();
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
