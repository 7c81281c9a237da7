package dev.cubby.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures engines that already run, and prints the report. */
@Command(name = "bench")
public final class Bench implements Callable<Integer> {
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

  @Option(names = "--core", description = "Measure only starts, execs, memory and transfers.")
  boolean onlyCore;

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
      if (!onlyCore && !onlyUndo && !onlySync) {
        System.out.print("\n" + previews(warm));
      }
      if (!onlyCore && !onlyUndo && !onlyPreviews) {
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
        System.out.print("\n" + core(warm, docker));
      }
      if (!onlyCore) {
        System.out.print("\n" + undo(warm, docker));
      }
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

  private String core(CubbyEngine warm, DockerEngine docker) throws Exception {
    try (var cold = new CubbyEngine(coldData)) {
      return new CoreMeasurements(
              quick ? Plan.QUICK : Plan.FULL, new Machine(), warm, cold, docker, launcher)
          .markdown();
    } finally {
      Transfers.run(
          launcher.toString(), "down", "--data", coldData.toString()); // It is full by now.
    }
  }
}
