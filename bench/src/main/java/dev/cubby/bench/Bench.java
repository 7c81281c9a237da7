package dev.cubby.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures engines that already run, and prints the report. */
@Command(name = "bench")
public final class Bench implements Callable<Integer> {
  private static final int WARM_START_TARGET = 20;
  private static final int COLD_START_TARGET = 4;
  private static final int EXEC_TARGET = 10;

  @Option(
      names = "--warm",
      required = true,
      description = "The data directory of a Cubby with a pool.")
  Path warmData = Path.of("");

  @Option(names = "--cold", description = "The data directory of one without, for starts.")
  Path coldData = Path.of("");

  @Option(names = "--nginx", description = "The folder that holds Debian's nginx, unpacked.")
  Path nginx = Path.of("");

  @Option(names = "--docker-socket")
  Path dockerSocket = Path.of("");

  @Option(names = "--docker-pid", description = "An ancestor of dockerd.")
  long dockerPid;

  @Option(names = "--quick")
  boolean quick;

  @Option(names = "--undo", description = "Measure only checkpoints, forks and rewinds.")
  boolean onlyUndo;

  @Option(names = "--previews", description = "Measure only previews, which needs no Docker.")
  boolean onlyPreviews;

  @Option(names = "--sync", description = "Measure only syncing, which needs no Docker.")
  boolean onlySync;

  @Option(names = "--launcher", description = "The cubby command.")
  Path launcher = Path.of("");

  private Bench() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    try (var warm = new CubbyEngine(warmData)) {
      System.out.println(Machine.describe() + ".");
      if (!onlyPreviews && !onlySync) {
        againstDocker(warm);
      }
      if (!onlyUndo && !onlySync) {
        System.out.print("\n" + previews(warm));
      }
      if (!onlyUndo && !onlyPreviews) {
        System.err.println("cubby: Measuring syncs.");
        System.out.print(
            "\n"
                + new SyncMeasurements(launcher, warmData, warmData.resolveSibling("sync"), quick)
                    .markdown(new Machine(), warm));
      }
    }
    return 0;
  }

  private void againstDocker(CubbyEngine warm) throws Exception {
    try (var docker = new DockerEngine(dockerSocket, ProcessHandle.of(dockerPid).orElseThrow())) {
      System.out.printf("Docker %s.%n", docker.version());
      if (!onlyUndo) {
        System.out.print("\n" + startsAndExecs(warm, docker));
      }
      System.out.print("\n" + undo(warm, docker));
    }
  }

  private String previews(CubbyEngine cubby) throws Exception {
    System.err.println("cubby: Measuring previews.");
    Machine machine = new Machine();
    Path scratch = Files.createDirectory(warmData.resolveSibling("nginx"));
    return PreviewReport.markdown(
        new PreviewMeasurements(machine, cubby, nginx, quick).measure(scratch),
        machine.quietness());
  }

  private String undo(CubbyEngine cubby, DockerEngine docker) throws Exception {
    System.err.println("cubby: Measuring checkpoints, forks and rewinds.");
    UndoPlan plan = quick ? UndoPlan.QUICK : UndoPlan.FULL;
    Machine machine = new Machine();
    UndoMeasurements.Times times = new UndoMeasurements(plan, machine, cubby, docker).measure();
    return UndoReport.markdown(times, plan, machine.quietness());
  }

  private String startsAndExecs(CubbyEngine warm, DockerEngine docker) throws Exception {
    Plan plan = quick ? Plan.QUICK : Plan.FULL;
    Machine machine = new Machine();
    Measurements measure = new Measurements(plan, machine);
    Report report = new Report();
    try (var cold = new CubbyEngine(coldData);
        var host = new HostShell()) {
      System.err.println("cubby: Measuring execs.");
      String sandbox = warm.startIdle();
      String unpooled = cold.startIdle();
      String container = docker.startIdle();
      // Both servers run the execs, so that both have the same warm-up behind them at the starts.
      List<Samples> execs =
          measure.roundTrips(
              List.of(
                  () -> warm.exec(sandbox),
                  () -> docker.exec(container),
                  host::exec,
                  () -> cold.exec(unpooled)));
      warm.remove(sandbox);
      cold.remove(unpooled);
      docker.remove(container);

      System.err.println("cubby: Measuring starts.");
      List<Samples> starts = measure.starts(List.of(warm, cold, docker));
      report.time(
          "Start to first output, pool warm",
          starts.get(0),
          starts.get(2),
          null,
          WARM_START_TARGET);
      report.time(
          "Start to first output, no pool", starts.get(1), starts.get(2), null, COLD_START_TARGET);
      report.time("Exec round trip", execs.get(0), execs.get(1), execs.get(2), EXEC_TARGET);

      System.err.println("cubby: Measuring memory.");
      report.memory("Cubby (daemons: up, server, worker)", measure.memory(cold));
      report.memory("Docker (daemons: dockerd, containerd)", measure.memory(docker));

      return report.markdown(plan, machine.quietness());
    }
  }
}
