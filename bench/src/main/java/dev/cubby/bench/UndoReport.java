package dev.cubby.bench;

import java.util.Locale;

/** The undo measurements as Markdown, with how they were taken. */
final class UndoReport {
  private static final int CHECKPOINT_TARGET = 300;
  private static final int BRANCH_TARGET = 100;
  private static final int GROWTH_TARGET = 2;

  private UndoReport() {}

  static String markdown(UndoMeasurements.Times times, UndoPlan plan, String quietness) {
    return String.format(
        Locale.ROOT,
        """
        | %,d MB in %,d files: median (p99) in ms | Cubby | Docker | Docker / Cubby | Target |
        |---|--:|--:|--:|---|
        %s
        %s
        %s

        On a tenth of the files a checkpoint takes %s ms, so on all of them it takes %s.

        - A sandbox and a container on the same root file system get the same seeded, incompressible files, which
          are flushed to disk. Before each sample one small file is rewritten and not flushed, and the machine gets
          time to fall idle; %s.
        - A checkpoint is one authenticated call, until it says that the checkpoint is ready. A fork takes a
          checkpoint too. A fork or a rewind is timed with a whole exec, which must print the right version of that file.
        - Docker's is `commit`, then create, attach and start, up to the first output. A rewind is held against both,
          since it too keeps the disk that it leaves. From an image that exists, Docker's run alone takes %s ms.
        - Cubby: %d rounds to warm up in another sandbox, then %d samples of each, in turns. Docker: %d afterwards.
        """,
        plan.megabytes(),
        plan.files(),
        row("Checkpoint, against commit", times.checkpoint(), times.commit(), CHECKPOINT_TARGET),
        row(
            "Fork to first output, against commit and run",
            times.fork(),
            times.commitAndRun(),
            BRANCH_TARGET),
        row(
            "Rewind to first output, against commit and run",
            times.rewind(),
            times.commitAndRun(),
            BRANCH_TARGET),
        Report.cell(times.checkpointOfATenth()),
        growth(times.checkpoint(), times.checkpointOfATenth()),
        quietness,
        Report.cell(times.run()),
        plan.warmUps(),
        plan.samples(),
        plan.commits());
  }

  /** Rounded up, so that a near miss does not read as the target itself. */
  static String growth(Samples full, Samples tenth) {
    double ratio = full.medianMillis() / tenth.medianMillis();
    return String.format(
        Locale.ROOT,
        "%.2fx as long (target: at most %dx, %s)",
        Math.ceil(ratio * 100) / 100,
        GROWTH_TARGET,
        Report.verdict(ratio <= GROWTH_TARGET));
  }

  private static String row(String what, Samples cubby, Samples docker, int target) {
    return "| %s | %s | %s | %s |"
        .formatted(
            what, Report.cell(cubby), Report.cell(docker), Report.lead(cubby, docker, target));
  }
}
