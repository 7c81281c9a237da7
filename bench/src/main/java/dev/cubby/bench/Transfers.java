package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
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
    Path copy = scratch.resolve("copy");
    String id = cubby.startIdle();
    try (PlainServer plain = new PlainServer(file, copy)) {
      int port = plain.port();
      String direct = "http://127.0.0.1:%d/".formatted(port);
      String files = cubby.url() + "/%s/files?path=large".formatted(id);
      Path header =
          Files.writeString(scratch.resolve("header"), "Authorization: " + cubby.bearer());
      List<Double> in =
          speeds(
              new Way(
                  beforeUpload(() -> Files.deleteIfExists(copy)),
                  () -> curl("-T", file.toString(), direct)),
              new Way(
                  beforeUpload(() -> cubby.run(id, List.of("rm", "-f", "large"))),
                  () -> curl("-H", "@" + header, "-T", file.toString(), files)));
      add(card, "File in", in.get(1), in.get(0));

      // Or the disks would still be taking the uploads during the downloads.
      Files.delete(copy);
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
