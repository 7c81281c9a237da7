package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.BuildCache;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Removal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cache",
    description = "Show or clear the project's cached builds.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {CacheCommand.Status.class, CacheCommand.Clear.class},
    footerHeading = "%nExamples:%n",
    footer = {"  cubby cache status", "  cubby cache clear"})
final class CacheCommand {
  private CacheCommand() {}

  @Command(
      name = "status",
      description = "Count the cached builds.",
      footer = "  cubby cache status --json")
  static final class Status extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      BuildCache cache = cubby.buildCache();
      Table table =
          new Table()
              .row("BUILDS", "SIZE", "LIMIT")
              .row(cache.builds(), Texts.bytes(cache.bytes()), Texts.bytes(cache.limitBytes()));
      output.print(cache, table::toString);
      return 0;
    }
  }

  @Command(
      name = "clear",
      description = "Delete the cached builds, so that each runs again.",
      footer = "  cubby cache clear --dry-run")
  static final class Clear extends ClientCommand {
    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Removal removal = dryRun ? cubby.clearBuildCacheDryRun() : cubby.clearBuildCache();
      output.print(
          removal,
          () ->
              dryRun
                  ? Printable.line("Would lose: " + requireNonNull(removal.wouldLose()))
                  : "The build cache is empty.");
      return 0;
    }
  }
}
