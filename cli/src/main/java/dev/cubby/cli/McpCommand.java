package dev.cubby.cli;

import dev.cubby.cli.adapter.Adapter;
import dev.cubby.cli.adapter.Link;
import dev.cubby.cli.adapter.LocalAccess;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mcp",
    description = {
      "Serve Cubby's tools to an agent on this computer, over standard input and output.",
      "It adds sandbox_sync and sandbox_pull. With no key, it signs in through the browser."
    },
    footerHeading = "%nExamples:%n",
    footer = "  claude mcp add --scope user cubby -- cubby mcp --url https://cubby.example.com")
final class McpCommand implements Callable<Integer> {
  /** With the path of each. */
  enum Toolset {
    CODING("/mcp"),
    SHELL("/mcp/shell"),
    JOBS("/mcp/jobs");

    private final String path;

    Toolset(String path) {
      this.path = path;
    }
  }

  @Mixin Connection connection = new Connection();

  @Option(
      names = "--toolset",
      paramLabel = "NAME",
      description = "coding, shell or jobs. Default: the one that the URL ends in, else coding.")
  @Nullable Toolset toolset;

  @Option(
      names = "--conversation",
      paramLabel = "ID",
      description = "What the server knows this agent by. Default: a new id.")
  String conversation = UUID.randomUUID().toString();

  @Option(
      names = "--within",
      paramLabel = "DIR",
      description = "Let sandbox_sync and sandbox_pull reach only into this folder.")
  @Nullable Path within;

  @Option(
      names = "--no-pull",
      description = "Leave out sandbox_pull, so that no local file is written.")
  boolean noPull;

  @Option(names = "--no-browser", description = "For a sign-in, only give the agent the link.")
  boolean noBrowser;

  @Override
  public Integer call() throws IOException {
    Optional<String> inUrl = connection.dropToolsetPath();
    String path = toolset != null ? toolset.path : inUrl.orElse(Toolset.CODING.path);
    Link link =
        new Link(
            () -> connection.open(Duration.ZERO),
            connection::server,
            connection.maySignIn() ? connection.logins() : null,
            !noBrowser,
            path,
            conversation);
    Set<String> tools =
        !path.equals(Toolset.CODING.path)
            ? Set.of()
            : noPull ? Set.of(LocalCalls.SYNC) : Set.of(LocalCalls.SYNC, LocalCalls.PULL);
    new Adapter(link, new LocalAccess(within, tools), System.in, Output.STDOUT).serve();
    return 0;
  }
}
