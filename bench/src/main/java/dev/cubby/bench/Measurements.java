package dev.cubby.bench;

import java.util.List;

/** The three measurements, each made the same way for every contender. */
record Measurements(Plan plan, Machine machine) {
  interface Action {
    void run() throws Exception;
  }

  /**
   * @param each the machine's growth for one more idle sandbox
   * @param daemonsEach the part of {@code each} that the daemons took
   * @param daemonsAtRest what the daemons held before
   */
  record MemoryBytes(double each, double daemonsEach, long daemonsAtRest) {}

  /** One set of samples for each engine, in their order. */
  List<Samples> starts(List<Engine> engines) throws Exception {
    for (int round = 0; round < plan.warmUpStarts(); round++) {
      for (Engine engine : engines) {
        engine.startToFirstOutput();
      }
    }
    List<Samples> samples = engines.stream().map(_ -> new Samples()).toList();
    for (int round = 0; round < plan.starts(); round++) {
      for (int i = 0; i < engines.size(); i++) {
        machine.awaitQuiet();
        samples.get(i).add(engines.get(i).startToFirstOutput());
      }
    }
    return samples;
  }

  /** One set of samples for each way to exec, in their order. */
  List<Samples> roundTrips(List<Action> execs) throws Exception {
    for (Action exec : execs) {
      for (int i = 0; i < plan.warmUpExecs(); i++) {
        exec.run();
      }
    }
    List<Samples> samples = execs.stream().map(_ -> new Samples()).toList();
    for (int done = 0; done < plan.execs(); done += Plan.EXECS_IN_A_TURN) {
      for (int i = 0; i < execs.size(); i++) {
        machine.awaitQuiet();
        takeTurn(execs.get(i), samples.get(i));
      }
    }
    return samples;
  }

  /** Leaves the idle ones running, and adds them to {@code ids}. */
  MemoryBytes memory(Engine engine, int idle, List<String> ids) throws Exception {
    List<ProcessHandle> daemons = engine.daemons();
    machine.awaitQuiet();
    long machineBefore = Machine.usedBytes();
    long daemonsBefore = Machine.anonymousBytes(daemons);
    while (ids.size() < idle) {
      ids.add(engine.startIdle());
    }
    machine.awaitQuiet();
    double count = ids.size();
    return new MemoryBytes(
        (Machine.usedBytes() - machineBefore) / count,
        (Machine.anonymousBytes(daemons) - daemonsBefore) / count,
        daemonsBefore);
  }

  private static void takeTurn(Action exec, Samples samples) throws Exception {
    for (int i = 0; i < Plan.EXECS_IN_A_TURN; i++) {
      samples.time(exec);
    }
  }
}
