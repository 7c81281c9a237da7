package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.cli.Cubby;
import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import tools.jackson.databind.JsonNode;

/**
 * The references and the skill say what the code does. {@code -Dreferences.write} rewrites them.
 */
@ExtendWith(SharedInstallation.class)
class ManualTest {
  private static final String GENERATED = "<!-- ManualTest writes this from the code. -->\n";

  @Test
  void settings() throws IOException {
    StringBuilder page = new StringBuilder("# Settings\n\n" + GENERATED);
    page.append(
        """

        [running.md](running.md#settings) says how to set them.

        | Setting | Default | Meaning |
        |---|---|---|
        """);
    for (Setting<?> setting : Settings.all()) {
      page.append(row(code(setting.key()), code(setting.standard()), text(setting.help())));
    }
    assertCurrent("docs/settings.md", page);
  }

  @Test
  void commands() throws IOException {
    StringBuilder page = new StringBuilder("# Commands\n\n" + GENERATED);
    page.append(
        "\n"
            + "[cli.md](cli.md) is the guide. The commands that talk to a server also take the"
            + " options of [`ls`](#cubby-ls) that choose one.\n");
    Cubby.commandLine().getSubcommands().values().stream()
        .distinct()
        .forEach(command -> describe(command.getCommandSpec(), page));
    assertCurrent("docs/commands.md", page);
  }

  @Test
  void tools(TestInstallation cubby) throws IOException {
    StringBuilder page = new StringBuilder("# Tools\n\n" + GENERATED);
    page.append("\n[mcp.md](mcp.md) is the guide. `*` marks a required parameter.\n");
    try (CubbyClient owner = ownerOfAllTools(cubby)) {
      for (String path : List.of("/mcp", "/mcp/jobs", "/mcp/shell")) {
        page.append("\n## %s\n".formatted(path));
        JsonNode tools =
            ask(owner, path, "tools/list", Map.of(LocalCalls.ADAPTER_HEADER, "1"))
                .required("tools");
        for (JsonNode tool : tools) {
          page.append(
              "\n### %s\n\n%s\n"
                  .formatted(
                      tool.required("name").asString(),
                      text(tool.required("description").asString())));
          if (!tool.at("/inputSchema/properties").isEmpty()) {
            page.append("\n| Parameter | Type | Meaning |\n|---|---|---|\n");
            describe("", tool.required("inputSchema"), page);
          }
        }
      }
    }
    assertCurrent("docs/tools.md", page);
  }

  @Test
  void theSkill(TestInstallation cubby) throws IOException {
    assertCurrent(
        "skills/cubby/SKILL.md",
        """
        ---
        name: cubby
        description: Build, run, test and preview code in a Cubby sandbox, and hand the result to a person. Use it when Cubby's MCP tools (sandbox_start and the like) are connected, or the person asks for a sandbox.
        ---
        %s
        %s

        If sandbox_sync and sandbox_pull are listed, move the person's files in and out with those.
        """
            .formatted(
                GENERATED,
                ask(cubby.client(), "/mcp", "initialize", Map.of())
                    .required("instructions")
                    .asString()));
  }

  /** Some tools are listed only in a project that has something for them. */
  private static CubbyClient ownerOfAllTools(TestInstallation cubby) {
    CubbyClient owner =
        CubbyClient.create(
            cubby.url(),
            cubby
                .client()
                .createKey(new KeyRequest("reference", Scope.OWNER, "reference"))
                .secret());
    owner.environments().set(new Environment("any", null, null, null));
    owner.devices().register(new DeviceRequest("any", "localhost:9", null));
    return owner;
  }

  private static JsonNode ask(
      CubbyClient cubby, String path, String method, Map<String, String> headers) {
    String request =
        Json.MAPPER.writeValueAsString(
            Map.of(
                "jsonrpc",
                "2.0",
                "id",
                1,
                "method",
                method,
                "params",
                Map.of("protocolVersion", "2025-11-25")));
    return Json.MAPPER
        .readTree(cubby.mcp(path).send(request, headers, true, _ -> {}))
        .required("result");
  }

  private static void describe(String prefix, JsonNode object, StringBuilder page) {
    List<String> required = object.path("required").valueStream().map(JsonNode::asString).toList();
    object
        .path("properties")
        .forEachEntry((name, schema) -> {
          JsonNode one = schema.has("items") ? schema.get("items") : schema;
          String type =
              one.has("enum")
                  ? one.get("enum")
                      .valueStream()
                      .map(value -> code(value.asString()))
                      .collect(Collectors.joining(", "))
                  : one.path("type").asString();
          page.append(
              row(
                  code(prefix + name) + (required.contains(name) ? "\\*" : ""),
                  (schema.has("items") ? "list of " : "") + type,
                  text(schema.path("description").asString())));
          describe(prefix + name + ".", one, page);
        });
  }

  private static void describe(CommandSpec command, StringBuilder page) {
    if (command.usageMessage().hidden()) {
      return;
    }
    page.append(
        "\n## %s\n\n%s\n"
            .formatted(
                command.qualifiedName(),
                text(
                    String.join(" ", command.usageMessage().header())
                        + " "
                        + String.join(" ", command.usageMessage().description()))));
    boolean isClient =
        command.findOption("--url") != null && !command.qualifiedName().equals("cubby ls");
    List<String> rows =
        command.args().stream()
            .filter(argument -> !argument.hidden())
            .filter(argument ->
                !(argument instanceof OptionSpec option
                    && (option.usageHelp()
                        || (isClient
                            && List.of("--url", "--data").contains(option.longestName())))))
            .map(argument ->
                row(code(label(argument)), text(String.join(" ", argument.description()))))
            .toList();
    if (!rows.isEmpty()) {
      page.append("\n| Argument | Meaning |\n|---|---|\n").append(String.join("", rows));
    }
    command.subcommands().values().stream()
        .distinct()
        .forEach(sub -> describe(sub.getCommandSpec(), page));
  }

  private static String label(ArgSpec argument) {
    return argument instanceof OptionSpec option
        ? String.join(", ", option.names())
            + (option.negatable()
                ? ", "
                    + option
                        .command()
                        .negatableOptionTransformer()
                        .makeNegative(option.longestName(), option.command())
                : "")
            + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
        : argument.paramLabel();
  }

  private static String row(String... cells) {
    return Stream.of(cells)
        .map(cell -> cell.replace("|", "\\|"))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static String code(String text) {
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  private static String text(String plain) {
    return plain.strip().replaceAll("\\s+", " ").replaceAll("[*<~]", "\\\\$0");
  }

  private static void assertCurrent(String name, CharSequence wanted) throws IOException {
    Path file = Launcher.CHECKOUT.resolve(name);
    if (System.getProperty("references.write") != null) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, wanted);
    }
    assertThat(file)
        .as("%s; rewrite it with -Dreferences.write", name)
        .hasContent(wanted.toString());
  }
}
