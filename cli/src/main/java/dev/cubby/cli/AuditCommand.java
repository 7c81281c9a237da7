package dev.cubby.cli;

import dev.cubby.sdk.AuditClient;
import dev.cubby.sdk.AuditPage;
import dev.cubby.sdk.AuditQuery;
import dev.cubby.sdk.CubbyClient;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description = "Show the newest 100 entries of the audit log, or export all of it.",
    footer = {"  cubby audit --action secret", "  cubby audit --all --export csv > audit.csv"})
final class AuditCommand extends ClientCommand {
  @Option(
      names = "--action",
      paramLabel = "PREFIX",
      description = "Only actions that begin so, such as key or sandbox.stop.")
  @Nullable String action;

  @Option(names = "--all", description = "Of every project; for an owner.")
  boolean all;

  @Option(
      names = "--export",
      paramLabel = "FORMAT",
      description = "Write every entry, as jsonl or csv.")
  AuditClient.@Nullable Format export;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    AuditQuery query = new AuditQuery(action, all, null);
    if (export != null) {
      try (InputStream entries = cubby.audit().export(query, export)) {
        entries.transferTo(Output.STDOUT);
      }
      return 0;
    }
    AuditPage page = cubby.audit().list(query);
    Table table = new Table().row("WHEN", "PROJECT", "WHO", "ACTION", "SUBJECT", "DETAIL");
    page.entries()
        .forEach(each ->
            table.row(
                each.at(),
                each.project(),
                each.actor(),
                each.action(),
                each.subject(),
                each.detail()));
    output.print(page, table::toString);
    return 0;
  }
}
