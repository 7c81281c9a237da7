package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceClient;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wire",
    description = {
      "Add or change a service, and list them all.",
      "A service is a name and port that work inside the sandbox. Without SERVICE, only list."
    },
    footer = {
      "  cubby wire dev web --port 5173 --web --cmd 'npm run dev'",
      "  cubby wire dev db --from database --port 5432",
      "  cubby wire dev api --external https://api.example.com",
      "  cubby wire dev web --rotate"
    })
final class WireCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "SERVICE",
      description = "Its name, such as web.")
  @Nullable String name;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port at which the name is reached.")
  @Nullable Integer port;

  @Option(
      names = "--target-port",
      paramLabel = "PORT",
      description = "The port on which its server listens. Default: --port.")
  @Nullable Integer targetPort;

  @Option(names = "--web", negatable = true, description = "Give it a preview URL.")
  @Nullable Boolean web;

  @Option(names = "--cmd", paramLabel = "LINE", description = "Run this, and keep it running.")
  @Nullable String cmd;

  @Option(
      names = {"-C", "--cwd"},
      paramLabel = "DIR",
      description = "The directory of --cmd.")
  @Nullable String cwd;

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "The account that runs --cmd.")
  @Nullable String user;

  @Mixin Variables variables = new Variables();

  @Option(
      names = "--depends-on",
      paramLabel = "SERVICE",
      split = ",",
      description = "Start --cmd once these accept connections.")
  @Nullable List<String> dependsOn;

  @Option(names = "--from", paramLabel = "SANDBOX", description = "Link it to another sandbox.")
  @Nullable String fromBox;

  @Option(names = "--from-port", paramLabel = "PORT", description = "The port in that sandbox.")
  @Nullable Integer fromPort;

  @Option(
      names = "--version",
      paramLabel = "LABEL",
      description = "Run a published version for it.")
  @Nullable String version;

  @Option(
      names = "--external",
      paramLabel = "URL",
      description = "Lead it to an http, https or tcp URL.")
  @Nullable String externalUrl;

  @Option(
      names = "--inject",
      negatable = true,
      description = "Add Cubby's script to its pages. Default: yes.")
  @Nullable Boolean inject;

  @Option(
      names = "--keep-host",
      negatable = true,
      description = "Show the app its preview's real host name.")
  @Nullable Boolean keepHost;

  @Option(names = "--restart", description = "Stop its command and start it again.")
  boolean restart;

  @Option(names = "--rotate", description = "Give it a new URL, and end the old one.")
  boolean rotate;

  @Option(names = "--rm", description = "Remove it, and stop its command.")
  boolean remove;

  @Option(names = "--dry-run", description = "With --rm: only say what would be lost.")
  boolean dryRun;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    ServiceRequest request = request(requireNonNullElse(name, ""));
    boolean changes = !request.equals(ServiceRequest.named(request.name()).build());
    long actions = Stream.of(changes, restart, rotate, remove).filter(asked -> asked).count();
    if (actions > (name == null ? 0 : 1) || (dryRun && !remove)) {
      throw CubbyException.invalid(
          "Those options do not go together.",
          "Give SERVICE with its settings, or with one of --restart, --rotate and --rm.");
    }
    ServiceClient services = sandbox.in(cubby).services();
    if (remove) {
      output.removal(
          dryRun ? services.deleteDryRun(request.name()) : services.delete(request.name()));
      return 0;
    }
    ServiceList list =
        restart
            ? services.restart(request.name())
            : rotate
                ? services.rotate(request.name())
                : name == null ? services.list() : services.wire(request);
    output.print(list, () -> table(list.services()));
    return 0;
  }

  /** Each detail comes below, since a cell would cut it short. */
  static String table(List<Service> services) {
    Table table = new Table().row("SERVICE", "PORT", "TARGET", "STATE", "URL").whole(4);
    StringBuilder details = new StringBuilder();
    for (Service service : services) {
      String target =
          service.version() != null
              ? service.version()
              : service.externalUrl() != null
                  ? service.externalUrl()
                  : requireNonNullElse(service.fromBox(), "") + ":" + service.targetPort();
      table.row(service.name(), service.port(), target, service.state(), service.url());
      if (service.detail() != null) {
        details.append("\n\n").append(Printable.lines(service.name() + ": " + service.detail()));
      }
    }
    return table + details.toString();
  }

  private ServiceRequest request(String service) {
    return ServiceRequest.named(service)
        .port(port)
        .targetPort(targetPort)
        .web(web)
        .cmd(cmd)
        .cwd(cwd)
        .user(user)
        .env(variables.assignments.isEmpty() ? null : variables.values())
        .dependsOn(dependsOn)
        .fromBox(fromBox)
        .fromPort(fromPort)
        .version(version)
        .externalUrl(externalUrl)
        .inject(inject)
        .keepHost(keepHost)
        .build();
  }
}
