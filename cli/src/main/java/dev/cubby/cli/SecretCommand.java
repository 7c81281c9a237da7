package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Secret;
import dev.cubby.sdk.SecretList;
import dev.cubby.sdk.SecretRequest;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "secret",
    description = "Keep tokens and keys for sandboxes. No command shows a value.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      SecretCommand.SetSecret.class,
      SecretCommand.Import.class,
      SecretCommand.ListSecrets.class,
      SecretCommand.Inject.class,
      SecretCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby secret set GITHUB_TOKEN --host github.com,api.github.com",
      "  cubby run --secret GITHUB_TOKEN -- ./deploy.sh"
    })
final class SecretCommand {
  private static final int MAX_INPUT_BYTES = 1 << 20;

  private SecretCommand() {}

  /** A command that sets secrets. */
  abstract static class Setting extends ClientCommand {
    @Option(
        names = "--host",
        paramLabel = "HOST",
        split = ",",
        description =
            "Bind it: sandboxes see a placeholder, and only HTTPS requests to this host get the"
                + " value. Repeatable. Default: the hosts that it has.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--unbind", description = "Give sandboxes the value itself.")
    boolean unbind;

    @Mixin Output output = new Output();

    abstract SecretRequest request();

    @Override
    final int run(CubbyClient cubby) throws IOException {
      if (unbind && !hosts.isEmpty()) {
        throw CubbyException.invalid(
            "--host and --unbind contradict each other.", "Give one of them.");
      }
      SecretRequest request = request();
      show(
          output,
          cubby.secrets().set(unbind || !hosts.isEmpty() ? request.boundTo(hosts) : request));
      return 0;
    }
  }

  @Command(
      name = "set",
      description = {
        "Make or replace a secret.",
        "It asks for the value, or reads standard input, so that no history keeps it."
      },
      footer = {
        "  cubby secret set OPENAI_API_KEY --host api.openai.com",
        "  cubby secret set DEPLOY_KEY < id_ed25519"
      })
  static final class SetSecret extends Setting {
    @Parameters(paramLabel = "NAME", description = "The variable as which commands get it.")
    String name = "";

    @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again when there is no terminal.
    @Override
    SecretRequest request() {
      if (name.contains("=")) {
        throw CubbyException.invalid(
            "The value does not go on the command line, where others can see it.",
            "Give only the name, then type the value or pipe it in.");
      }
      Console console = System.console();
      if (console != null && console.isTerminal()) {
        return SecretRequest.of(
            name,
            new String(
                requireNonNullElse(
                    console.readPassword("Value of %s: ", Printable.line(name)), new char[0])));
      }
      // echo and editors end a lone line, but a key of several lines needs its last line's end.
      String text = read("-").replace("\r\n", "\n");
      return SecretRequest.of(
          name, text.strip().contains("\n") ? text : text.replaceFirst("\n+$", ""));
    }
  }

  @Command(
      name = "import",
      description = "Set a secret for each NAME=value line of a .env file.",
      footer = "  cubby secret import .env")
  static final class Import extends Setting {
    @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
    String file = "";

    @Override
    SecretRequest request() {
      return SecretRequest.ofDotenv(read(file));
    }
  }

  @Command(
      name = "ls",
      description = "List the secrets.",
      footer = {"  cubby secret ls", "  cubby secret ls dev"})
  static final class ListSecrets extends ClientCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "SANDBOX",
        description = "Only those that this sandbox has.")
    @Nullable String sandbox;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      show(output, sandbox == null ? cubby.secrets().list() : cubby.sandbox(sandbox).secrets());
      return 0;
    }
  }

  @Command(
      name = "inject",
      description = "Give secrets to a sandbox's later commands.",
      footer = "  cubby secret inject dev GITHUB_TOKEN")
  static final class Inject extends ClientCommand {
    @Parameters(index = "0", paramLabel = "SANDBOX", description = "Its id or name.")
    String sandbox = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "NAME", description = "The secrets.")
    List<String> names = new ArrayList<>();

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      show(output, cubby.sandbox(sandbox).inject(names));
      return 0;
    }
  }

  @Command(name = "rm", description = "Delete a secret.", footer = "  cubby secret rm GITHUB_TOKEN")
  static final class Remove extends ClientCommand {
    @Parameters(paramLabel = "NAME", description = "The secret's name.")
    String name = "";

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      output.removal(dryRun ? cubby.secrets().deleteDryRun(name) : cubby.secrets().delete(name));
      return 0;
    }
  }

  private static void show(Output output, List<Secret> all) throws IOException {
    List<Secret> secrets =
        all.stream().filter(each -> !Objects.equals(each.injected(), false)).toList();
    Table table = new Table().row("NAME", "SET", "BY", "SANDBOXES SEE").whole(3);
    for (Secret each : secrets) {
      String seen =
          each.masked() ? "the value" : "the value, which is too short or ordinary to mask";
      table.row(
          each.name(),
          each.updatedAt(),
          each.updatedBy(),
          each.hosts().isEmpty() ? seen : "a placeholder for " + String.join(", ", each.hosts()));
    }
    output.print(new SecretList(secrets), table::toString);
  }

  /** Windows tools write UTF-16 with a byte order mark, which reads as well as UTF-8. */
  private static String read(String file) {
    String shown = file.equals("-") ? "the input" : file;
    try (InputStream input = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
      byte[] bytes = input.readNBytes(MAX_INPUT_BYTES + 1);
      if (bytes.length > MAX_INPUT_BYTES) {
        throw new CubbyException(
            ErrorCode.TOO_LARGE,
            "There is over 1 MiB in %s.".formatted(shown),
            "Check that it is the right file.");
      }
      boolean wide = bytes.length > 1 && Byte.toUnsignedInt(bytes[0]) >= 0xfe;
      return (wide ? StandardCharsets.UTF_16 : UTF_8)
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString()
          .replace("\uFEFF", "");
    } catch (CharacterCodingException _) {
      throw CubbyException.invalid(
          "There is no UTF-8 text in %s.".formatted(shown),
          "Save it as UTF-8, or encode a binary value as base64.");
    } catch (IOException e) {
      throw LocalFailures.of("read " + shown, e);
    }
  }
}
