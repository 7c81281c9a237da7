package dev.cubby.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.KeyList;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "key",
    description = "Make, list and revoke API keys.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {KeyCommand.Create.class, KeyCommand.ListKeys.class, KeyCommand.Revoke.class},
    footerHeading = "%nExamples:%n",
    footer = {"  cubby key create laptop", "  cubby key ls"})
final class KeyCommand {
  private KeyCommand() {}

  @Command(
      name = "create",
      description = {"Make a key and print it.", "It is shown only this once."},
      footer = {
        "  export CUBBY_API_KEY=$(cubby key create laptop)",
        "  export E2B_API_KEY=$(cubby key create --e2b)",
        "  cubby key create ci --project website --scope admin"
      })
  static final class Create extends ClientCommand {
    @Parameters(
        paramLabel = "NAME",
        arity = "0..1",
        description =
            "Who or what will use it. Steps show this name. With --e2b, the default is e2b.")
    @Nullable String name;

    @Option(
        names = "--e2b",
        description = "Give it the shape that every version of E2B's SDKs accepts.")
    boolean e2b;

    @Option(
        names = "--scope",
        paramLabel = "SCOPE",
        description =
            "ingest (only add log entries), read (look), write (also use sandboxes; default), admin"
                + " (also manage keys) or owner (also make projects).")
    @Nullable Scope scope;

    @Option(
        names = "--project",
        paramLabel = "NAME",
        description = "The project, made if new. Default: your own.")
    @Nullable String project;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ApiKey key =
          cubby.createKey(
              new KeyRequest(
                  requireNonNullElse(name, e2b ? "e2b" : ""), scope, project, e2b ? true : null));
      output.print(key, () -> Printable.line(requireNonNull(key.secret())));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the keys that you may manage.",
      footer = "  cubby key ls --json")
  static final class ListKeys extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<ApiKey> keys = cubby.keys();
      Table table = new Table().row("ID", "PROJECT", "SCOPE", "CREATED", "NAME");
      keys.forEach(
          key -> table.row(key.id(), key.project(), key.scope(), key.createdAt(), key.name()));
      output.print(new KeyList(keys), table::toString);
      return 0;
    }
  }

  @Command(
      name = "revoke",
      description = "Make a key stop working.",
      footer = "  cubby key revoke \"$id\"")
  static final class Revoke extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The key's id, from `cubby key ls`.")
    String id = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ApiKey key = cubby.revokeKey(id);
      output.print(key, () -> Printable.line(key.id() + " revoked"));
      return 0;
    }
  }
}
