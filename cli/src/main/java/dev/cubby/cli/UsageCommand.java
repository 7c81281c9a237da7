package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.DayUsage;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "usage",
    description = "Show what the sandboxes that were admitted on one UTC day have used.",
    footer = {"  cubby usage", "  cubby usage 2030-01-31 --json"})
final class UsageCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "DAY",
      description = "Such as 2030-01-31. Default: today.")
  @Nullable String day;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    DayUsage usage = cubby.usage(day == null ? null : parse(day));
    Duration runtime = Duration.ofMillis(usage.runtimeMs());
    Table table =
        new Table()
            .row("Day", usage.day() + " (UTC)")
            .row(
                "Sandboxes",
                "%d admitted, of which %d active; %d active in all"
                    .formatted(usage.sandboxes(), usage.activeSandboxes(), usage.activeNow()))
            .row(
                "Runtime",
                "%d:%02d:%02d"
                    .formatted(runtime.toHours(), runtime.toMinutesPart(), runtime.toSecondsPart()))
            .row("Credits", CreditsCommand.plain(usage.credits()))
            .row("Executions", usage.executions())
            .row("Exported", Texts.bytes(usage.artifactBytes()));
    output.print(usage, table::toString);
    return 0;
  }

  private static LocalDate parse(String typed) {
    try {
      return LocalDate.parse(typed.strip());
    } catch (DateTimeParseException _) {
      throw CubbyException.invalid(
          "\"%s\" is not a day.".formatted(Texts.abbreviate(typed, 40)), "Write it as 2030-01-31.");
    }
  }
}
