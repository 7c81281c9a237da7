package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A second sync of an unchanged repository, beside rsync between two local folders. */
final class SyncMeasurements {
  private static final int FILES = 10_000;
  private static final int FILES_PER_FOLDER = 10;
  private static final double TARGET = 2;

  private final Path launcher;
  private final Path data;
  private final Path scratch;
  private final Path source;
  private final int rounds;

  private interface Work {
    void run() throws Exception;
  }

  SyncMeasurements(Path launcher, Path data, Path scratch, boolean quick) {
    this.launcher = launcher;
    this.data = data;
    this.scratch = scratch;
    this.source = scratch.resolve("source");
    this.rounds = quick ? 3 : 20;
  }

  String markdown(Machine machine, CubbyEngine cubby) throws Exception {
    makeRepository();
    String id = cubby.startIdle();
    Process adapter = cubby("mcp").start();
    try (Writer requests = adapter.outputWriter(UTF_8)) {
      Work call = () -> sync(adapter, requests, id);
      Work command = () -> run(cubby("sync", source.toString(), id + ":app"));
      Work rsync =
          () ->
              run(
                  new ProcessBuilder(
                      "rsync", "-a", "--exclude=.git", source + "/", scratch + "/copy"));
      Duration first = time(machine, call);
      rsync.run();
      List<Work> ways = List.of(rsync, call, command);
      List<Samples> samples = Stream.generate(Samples::new).limit(ways.size()).toList();
      Duration second = time(machine, call);
      for (int round = 0; round < rounds; round++) {
        for (int way = 0; way < ways.size(); way++) {
          samples.get(way).add(time(machine, ways.get(way)));
        }
      }
      double base = samples.getFirst().medianMillis();
      return String.format(
          Locale.ROOT,
          """
          | Syncing %,d unchanged files | Median in ms | Against rsync (target: under %.0f times) |
          |---|--:|--:|
          | `rsync -a`, between local folders | %.0f | |
          %s
          %s

          The first sync took %,d ms, and the very next %,d ms. Medians are of the %d after that, in turns; %s.
          """,
          FILES,
          TARGET,
          base,
          row("`sandbox_sync`, in a running adapter", samples.get(1), base),
          row("`cubby sync`, with its JVM's start", samples.get(2), base),
          first.toMillis(),
          second.toMillis(),
          rounds,
          machine.quietness());
    } finally {
      adapter.waitFor();
      cubby.remove(id);
    }
  }

  private static String row(String way, Samples samples, double base) {
    double ratio = samples.medianMillis() / base;
    return String.format(
        Locale.ROOT,
        "| %s | %.0f | %.1f times (%s) |",
        way,
        samples.medianMillis(),
        ratio,
        Report.verdict(ratio < TARGET));
  }

  private void makeRepository() throws Exception {
    Random random = new Random(1);
    for (int number = 0; number < FILES; number++) {
      int folder = number / FILES_PER_FOLDER;
      byte[] content = new byte[random.nextInt(4096)];
      random.nextBytes(content);
      Files.write(
          Files.createDirectories(source.resolve("part-" + folder / 50, "folder-" + folder))
              .resolve("file-" + number),
          content);
    }
    run(new ProcessBuilder("sh", "-ec", "git init -q; git add .").directory(source.toFile()));
  }

  private void sync(Process adapter, Writer requests, String id) throws IOException {
    Map<String, Object> call =
        Map.of(
            "name",
            "sandbox_sync",
            "arguments",
            Map.of("id", id, "localPath", source.toString(), "dest", "app"));
    requests
        .append(
            Json.MAPPER.writeValueAsString(
                Map.of("jsonrpc", "2.0", "id", 1, "method", "tools/call", "params", call)))
        .append('\n')
        .flush();
    String line = String.valueOf(adapter.inputReader(UTF_8).readLine());
    JsonNode result = Json.MAPPER.readTree(line).at("/result/structuredContent");
    if (result.path("unchanged").asInt(0) + result.at("/sent/count").asInt(0) != FILES) {
      throw new IOException("The sync failed: " + line);
    }
  }

  private ProcessBuilder cubby(String... words) {
    ProcessBuilder command =
        new ProcessBuilder(launcher.toString()).redirectError(ProcessBuilder.Redirect.INHERIT);
    command.command().addAll(List.of(words));
    command
        .environment()
        .putAll(Map.of("CUBBY_DATA", data.toString(), "XDG_STATE_HOME", scratch.toString()));
    return command;
  }

  private static Duration time(Machine machine, Work work) throws Exception {
    machine.awaitQuiet();
    long began = System.nanoTime();
    work.run();
    return Duration.ofNanos(System.nanoTime() - began);
  }

  private static void run(ProcessBuilder command) throws Exception {
    if (command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IOException(command.command() + " failed");
    }
  }
}
