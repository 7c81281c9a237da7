package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.ExposedPortList;
import dev.cubby.sdk.PortClient;
import dev.cubby.sdk.Removal;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "expose",
    description = {
      "Map a TCP port of the server to one in a sandbox.",
      "It has no authentication, and ends with the sandbox. Without PORT, list the mappings."
    },
    footer = {
      "  curl \"http://$(cubby expose dev 3000)/\"",
      "  cubby expose dev 5432 --host-port 15432",
      "  cubby expose dev 3000 --rm"
    })
final class ExposeCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PORT",
      description = "The port in the sandbox.")
  @Nullable Integer port;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "The server's address to listen on. Default: 127.0.0.1. Any but loopback needs the"
              + " setting expose.beyond-loopback.")
  @Nullable String host;

  @Option(
      names = "--host-port",
      paramLabel = "PORT",
      description = "The port to listen on. Default: a free one.")
  @Nullable Integer hostPort;

  @Option(names = "--rm", description = "Close every mapping to PORT.")
  boolean remove;

  @Option(names = "--dry-run", description = "With --rm: only say what would be closed.")
  boolean dryRun;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    boolean placed = host != null || hostPort != null;
    if ((port == null && (placed || remove)) || (remove ? placed : dryRun)) {
      throw CubbyException.invalid(
          "Those options do not go together.",
          "Give PORT with --host and --host-port to expose it, or with --rm and --dry-run to close"
              + " it.");
    }
    PortClient ports = sandbox.in(cubby).ports();
    if (port == null) {
      list(ports.list());
    } else if (remove) {
      Removal removal = dryRun ? ports.deleteDryRun(port) : ports.delete(port);
      output.print(
          removal,
          () ->
              Printable.line(
                  dryRun
                      ? "Closing would lose: " + removal.wouldLose()
                      : removal.id() + " closed"));
    } else {
      ExposedPort exposed = ports.expose(new ExposeRequest(port, host, hostPort));
      if (exposed.detail() != null) {
        Output.remark(exposed.detail());
      }
      output.print(exposed, () -> Printable.line(exposed.address()));
    }
    return 0;
  }

  private void list(List<ExposedPort> ports) throws IOException {
    Table table = new Table().row("PORT", "ADDRESS", "PROBLEM");
    ports.forEach(each -> table.row(each.sandboxPort(), each.address(), each.detail()));
    output.print(new ExposedPortList(ports), table::toString);
  }
}
