package dev.cubby.bench;

import dev.cubby.bench.Measurements.MemoryBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The results as Markdown, with how they were taken. */
final class Report {
  private static final double MIB = 0x1p20;

  private final List<String> times = new ArrayList<>();
  private final List<String> memory = new ArrayList<>();

  void time(String what, Samples cubby, Samples docker, @Nullable Samples host, int target) {
    times.add(
        "| %s | %s | %s | %s | %s |"
            .formatted(
                what,
                cell(cubby),
                cell(docker),
                host == null ? "" : cell(host),
                lead(cubby, docker, target)));
  }

  void memory(String who, MemoryBytes bytes) {
    memory.add(
        String.format(
            Locale.ROOT,
            "| %s | %.2f | %.2f | %.0f |",
            who,
            bytes.each() / MIB,
            bytes.daemonsEach() / MIB,
            bytes.daemonsAtRest() / MIB));
  }

  String markdown(Plan plan, String quietness) {
    return String.format(
        Locale.ROOT,
        """
        | Median (p99) in ms | Cubby | Docker | Host | Docker / Cubby | Target |
        |---|--:|--:|--:|--:|---|
        %s

        | Memory in MiB | Per idle sandbox | Of that, in the daemons | The daemons before |
        |---|--:|--:|--:|
        %s

        - Both run `bash -c 'echo hi'` on the same root file system, through their HTTP APIs on kept-alive
          connections. Docker itself ends a connection that has carried output. Cubby's calls are authenticated,
          and its sandboxes have their limits; Docker has its default bridge and no limits.
        - Starts: %d to warm up, then %d measured, in turns. Cubby's is a start and a whole exec. Docker's is
          create, attach and start, up to the first output of the container's own command.
        - Execs: %d to warm up, then %d measured, in turns of %d. Each includes the output and the exit code.
        - Before each turn the machine gets time to fall idle, and so the pool to refill; %s.
        - Memory: the machine's growth in %s over %,d idle
          sandboxes, with no pool, or %d containers. That includes the kernel, Docker's shims, and the daemons, whose share is their
          growth in RssAnon. A daemon that has spare heap from the earlier measurements need not grow.
        """,
        String.join("\n", times),
        String.join("\n", memory),
        plan.warmUpStarts(),
        plan.starts(),
        plan.warmUpExecs(),
        plan.execs(),
        Plan.EXECS_IN_A_TURN,
        quietness,
        String.join(" + ", Machine.MEMORY_FIELDS),
        plan.idleSandboxes(),
        plan.idleContainers());
  }

  /** Two cells. Rounded down, so that a near miss does not read as the target itself. */
  static String lead(Samples cubby, Samples docker, int target) {
    double ratio = docker.medianMillis() / cubby.medianMillis();
    return String.format(
        Locale.ROOT,
        "%.1fx | %dx, %s",
        Math.floor(ratio * 10) / 10,
        target,
        verdict(ratio >= target));
  }

  static String verdict(boolean met) {
    return met ? "met" : "**missed**";
  }

  static String cell(Samples samples) {
    return String.format(
        Locale.ROOT, "%.1f (%.1f)", samples.medianMillis(), samples.percentileMillis(99));
  }
}
