package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.sync.Sync;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sync",
    description = {
      "Make a sandbox's folder match a local one, sending only what differs.",
      "Ignored files, dependency folders and .env stay here."
    },
    footer = {"  cubby sync . dev:app", "  cubby sync . dev:app --prune --exclude '*.mp4'"})
final class SyncCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "FOLDER", description = "The local folder.")
  String local = "";

  @Parameters(
      index = "1",
      paramLabel = "SANDBOX:PATH",
      description = "The folder that gets its contents.")
  String remote = "";

  @Option(names = "--include-ignored", description = "Also send what is skipped by default.")
  boolean includeIgnored;

  @Option(
      names = "--prune",
      description = "Delete files that are not here, unless they are ignored.")
  boolean prune;

  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      converter = Sizes.InBytes.class,
      description = "Refuse to send more, such as 500m or 2g. Default: 100 MB.")
  @Nullable Long maxBytes;

  @Mixin SyncOptions options = new SyncOptions();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    CopyPath dest = SyncOptions.inSandbox(remote, "cubby sync . dev:app");
    LocalCalls.Synced synced =
        Sync.run(
            cubby,
            new LocalCalls.Sync(
                requireNonNull(dest.sandbox()),
                local,
                dest.path(),
                options.exclude,
                includeIgnored,
                prune,
                options.dryRun,
                maxBytes == null ? null : maxBytes / 1e6));
    output.print(
        synced,
        () ->
            SyncOptions.lines("sent", synced.sent())
                + SyncOptions.lines("replaced the sandbox's", synced.replaced())
                + SyncOptions.lines("deleted", synced.deleted())
                + SyncOptions.lines("skipped", synced.skipped())
                + (synced.checkpoint() == null
                    ? ""
                    : "What the sandbox had is in the checkpoint %s\n"
                        .formatted(synced.checkpoint()))
                + options.summary(
                    synced.sent(), synced.bytes(), synced.dest(), synced.unchanged()));
    if (synced.notice() != null && !output.json) {
      Output.remark(synced.notice());
    }
    return 0;
  }
}
