package dev.cubby.cli;

import dev.cubby.core.runtime.Storage;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.SpaceReport;
import java.io.IOException;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "df",
    description = {
      "Show where disk space goes.",
      "Snapshots share data with each other and with disks, so the sizes overlap."
    },
    footer = {"  cubby df", "  cubby df --json"})
final class SpaceCommand extends ClientCommand {
  private static final int LARGEST_SHOWN = 2;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    SpaceReport report = cubby.space();
    output.print(report, () -> uses(report) + "\n\n" + machine(report));
    return 0;
  }

  private static Table uses(SpaceReport report) {
    Table table = new Table().row("PROJECT", "KIND", "COUNT", "SIZE", "LARGEST");
    for (SpaceReport.Use use : report.uses()) {
      String largest =
          use.largest().stream()
              .limit(LARGEST_SHOWN)
              .map(item -> "%s (%s)".formatted(item.name(), Texts.bytes(item.bytes())))
              .collect(Collectors.joining(", "));
      table.row(use.project(), use.kind(), use.count(), Texts.bytes(use.bytes()), largest);
    }
    return table;
  }

  private static String machine(SpaceReport report) {
    Table table =
        new Table()
            .row(
                "Driver",
                report.driver()
                    + (report.hardQuota() ? ", with hard quotas" : ", with polled quotas"));
    if (report.poolBytes() > 0) {
      table.row(
          "Pool",
          "%s, of which %s is free"
              .formatted(Texts.bytes(report.poolBytes()), Texts.bytes(report.poolFreeBytes())));
    }
    if (report.hostFreeBytes() < Storage.UNBOUNDED) {
      table.row(
          "Host",
          "%s free; new work is refused below %s"
              .formatted(Texts.bytes(report.hostFreeBytes()), Texts.bytes(report.reserveBytes())));
    }
    return table + (report.caveat() == null ? "" : "\n" + Printable.line(report.caveat()));
  }
}
