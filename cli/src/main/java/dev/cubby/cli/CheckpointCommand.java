package dev.cubby.cli;

import dev.cubby.sdk.CheckpointPage;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "checkpoint",
    description = "List and save a sandbox's checkpoints.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {CheckpointCommand.ListCheckpoints.class, CheckpointCommand.Save.class},
    footerHeading = "%nExamples:%n",
    footer = {"  cubby checkpoint ls dev", "  cubby checkpoint save dev --name prepared"})
final class CheckpointCommand {
  static final String REFERENCE_HELP =
      "A checkpoint's id, a snapshot's name, or a step's id for the disk just after that step.";

  private CheckpointCommand() {}

  @Command(
      name = "ls",
      description = "List a sandbox's checkpoints, newest first.",
      footer = "  cubby checkpoint ls dev --json")
  static final class ListCheckpoints extends ClientCommand {
    @Mixin SandboxArgument target = new SandboxArgument();
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      CheckpointPage page = target.in(cubby).checkpoints(null);
      List<Snapshot> checkpoints = new ArrayList<>(page.checkpoints());
      while (page.cursor() != null) {
        page = target.in(cubby).checkpoints(page.cursor());
        checkpoints.addAll(page.checkpoints());
      }
      output.print(new CheckpointPage(checkpoints, null, page.notice()), () -> table(checkpoints));
      if (page.notice() != null && !output.json) {
        Output.remark(page.notice());
      }
      return 0;
    }

    private static String table(List<Snapshot> checkpoints) {
      Table table = new Table().row("ID", "NAME", "TAKEN", "STEP", "CHANGED", "EXACT", "SUMMARY");
      for (Snapshot each : checkpoints) {
        table.row(
            each.id(),
            each.name(),
            each.createdAt(),
            each.stepId(),
            each.changedFiles(),
            each.exact() ? "yes" : "no",
            each.summary());
      }
      return table.toString();
    }
  }

  @Command(
      name = "save",
      description = {
        "Save a sandbox's disk and print the checkpoint's id.",
        "With a name it is a snapshot, which outlives the sandbox."
      },
      footer = {
        "  before=$(cubby checkpoint save dev)",
        "  cubby checkpoint save dev --name prepared && cubby start --snapshot prepared"
      })
  static final class Save extends ClientCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    @Mixin SandboxArgument target = new SandboxArgument();

    @Option(names = "--name", paramLabel = "NAME", description = "Unique in the project.")
    @Nullable String name;

    @Option(
        names = "--checkpoint",
        paramLabel = "CHECKPOINT",
        description =
            "Give the name to this earlier checkpoint or step, and not to the disk as it is now.")
    @Nullable String checkpoint;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      SaveResult saved = target.in(cubby).save(new SaveRequest(name, checkpoint, null));
      // A script's next command would otherwise change files that are still to be copied.
      boolean ready = saved.ready();
      while (!ready) {
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        ready = cubby.snapshots().get(saved.checkpoint()).ready();
      }
      output.print(
          new SaveResult(saved.checkpoint(), saved.name(), true, saved.stepId()),
          () -> Printable.line(saved.checkpoint()));
      return 0;
    }
  }
}
