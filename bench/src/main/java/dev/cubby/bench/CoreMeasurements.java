package dev.cubby.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts, execs, memory and transfers, on an empty server and on a full one. */
record CoreMeasurements(
    Plan plan,
    Machine machine,
    CubbyEngine warm,
    CubbyEngine cold,
    DockerEngine docker,
    Path launcher) {
  private static final int WARM_START_TARGET = 40;
  private static final int COLD_START_TARGET = 6;
  private static final int EXEC_TARGET = 10;
  private static final double MEGABYTE = 1e6;

  /** The medians of the server without a pool, taking turns with no other. */
  private record Alone(double startMillis, double execMillis) {}

  String markdown() throws Exception {
    Measurements measure = new Measurements(plan, machine);
    Report report = new Report();
    Scorecard card = new Scorecard();

    say("execs");
    execs(measure, report, card);

    say("starts");
    List<Samples> starts = measure.starts(List.of(warm, cold, docker));
    report.time(
        "Start to first output, pool warm", starts.get(0), starts.get(2), null, WARM_START_TARGET);
    report.time(
        "Start to first output, no pool", starts.get(1), starts.get(2), null, COLD_START_TARGET);

    say("bursts");
    double ours = burst(cold);
    double theirs = burst(docker);
    card.atLeast(
        "%d starts at once, no pool: Docker against Cubby".formatted(plan.burst()),
        Scorecard.pair(theirs, ours, "s"),
        theirs / ours,
        5);

    say("the command line and transfers");
    commandLine(card);
    new Transfers(
            machine,
            warm,
            Files.createDirectory(warm.data().resolveSibling("transfers")),
            plan.megabytes())
        .measure(card);

    say("memory, and a full server");
    List<String> containers = new ArrayList<>();
    Measurements.MemoryBytes dockers = measure.memory(docker, plan.idleContainers(), containers);
    for (String id : containers) {
      docker.remove(id);
    }
    Alone empty = alone();
    List<String> sandboxes = new ArrayList<>();
    Measurements.MemoryBytes cubbys = measure.memory(cold, plan.idleSandboxes(), sandboxes);
    report.memory("Cubby (daemons: up, server, worker)", cubbys);
    report.memory("Docker (daemons: dockerd, containerd)", dockers);
    card.atMost(
        "Memory for an idle sandbox, against 1 MB",
        Scorecard.pair(cubbys.each() / MEGABYTE, 1, "MB"),
        cubbys.each() / MEGABYTE,
        1);
    card.atMost(
        "The same, against Docker's",
        Scorecard.pair(cubbys.each() / MEGABYTE, dockers.each() / MEGABYTE, "MB"),
        cubbys.each() / dockers.each(),
        0.25);
    whenFull(card, sandboxes.size(), empty);

    return card.markdown() + "\n" + report.markdown(plan, machine.quietness());
  }

  private void execs(Measurements measure, Report report, Scorecard card) throws Exception {
    String sandbox = warm.startIdle();
    String unpooled = cold.startIdle();
    String container = docker.startIdle();
    List<Samples> execs;
    try (HostShell host = new HostShell()) {
      // Both servers run the execs, so that both have the same warm-up behind them at the starts.
      execs =
          measure.roundTrips(
              List.of(
                  () -> warm.exec(sandbox),
                  () -> docker.exec(container),
                  host::exec,
                  () -> cold.exec(unpooled)));
    }
    Samples ours = execs.get(0);
    report.time("Exec round trip", ours, execs.get(1), execs.get(2), EXEC_TARGET);
    card.within("Exec, against the host's", ours.medianMillis(), execs.get(2).medianMillis(), 2);
    card.within(
        "Its p99, against the host's median",
        ours.percentileMillis(99),
        execs.get(2).medianMillis(),
        5);

    Samples wakes = new Samples();
    for (int round = 0; round < plan.starts(); round++) {
      warm.freeze(sandbox);
      wakes.time(() -> warm.exec(sandbox));
    }
    card.within(
        "Wake from frozen to output, against an exec",
        wakes.medianMillis(),
        ours.medianMillis(),
        2);

    warm.remove(sandbox);
    cold.remove(unpooled);
    docker.remove(container);
  }

  /** In seconds. */
  private double burst(Engine engine) throws Exception {
    machine.awaitQuiet();
    return Bursts.time(engine, plan.burst()).toMillis() / 1e3;
  }

  private void commandLine(Scorecard card) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    String classes =
        Path.of(Hello.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    Samples lists = new Samples();
    Samples hellos = new Samples();
    machine.awaitQuiet();
    for (int round = 0; round < 21; round++) {
      lists.time(() -> Transfers.run(launcher.toString(), "ls", "--data", warm.data().toString()));
      hellos.time(() -> Transfers.run(java, "-cp", classes, Hello.class.getName()));
    }
    card.within(
        "`cubby ls`, against a Java hello-world", lists.medianMillis(), hellos.medianMillis(), 4);
  }

  /** The sandboxes are left to the installation's end. */
  private void whenFull(Scorecard card, int sandboxes, Alone empty) throws Exception {
    History.add(cold.data(), plan.stepsEach());
    Alone full = alone();
    String what =
        "%,d sandboxes and %,d steps, against none"
            .formatted(sandboxes, sandboxes * plan.stepsEach());
    card.within("Start with " + what, full.startMillis(), empty.startMillis(), 1.5);
    card.within("Exec with " + what, full.execMillis(), empty.execMillis(), 1.5);
  }

  private Alone alone() throws Exception {
    Measurements measure = new Measurements(plan.shortened(), machine);
    double start = measure.starts(List.of(cold)).getFirst().medianMillis();
    String sandbox = cold.startIdle();
    double exec = measure.roundTrips(List.of(() -> cold.exec(sandbox))).getFirst().medianMillis();
    cold.remove(sandbox);
    return new Alone(start, exec);
  }

  private static void say(String subject) {
    System.err.println("cubby: Measuring %s.".formatted(subject));
  }
}
