package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EnvironmentStatus;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = {"Show a sandbox and its latest steps.", "Looking does not wake it."},
    footer = {"  cubby status dev", "  cubby status dev --json"})
final class StatusCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Sandbox sandbox = target.in(cubby).status();
    output.print(
        sandbox,
        () ->
            facts(sandbox)
                + wiring(sandbox)
                + steps(requireNonNullElse(sandbox.steps(), List.of())));
    return 0;
  }

  private static String facts(Sandbox sandbox) {
    Sandbox.Resources limits = sandbox.resources();
    Sandbox.Usage usage =
        requireNonNullElse(sandbox.usage(), new Sandbox.Usage(null, null, null, null));
    String facts =
        new Table()
            .row("Id", sandbox.id())
            .row("Name", sandbox.name())
            .row("Goal", sandbox.goal())
            .row("Status", sandbox.status())
            .row("Image", sandbox.image())
            .row("Profile", sandbox.profile())
            .row("Isolation", sandbox.isolation())
            .row("Workspace", sandbox.workspace())
            .row("Environment", sandbox.environment() == null ? null : sandbox.environment().name())
            .row("Secrets", sandbox.secrets() == null ? null : String.join(", ", sandbox.secrets()))
            .row(
                "Egress",
                sandbox.egress() == null
                    ? "open"
                    : "%s (project: %s)"
                        .formatted(
                            EgressOptions.describe(sandbox.egress().sandbox()),
                            EgressOptions.describe(sandbox.egress().project())))
            .row("Checkpoints", sandbox.checkpoints() ? "automatic" : "when saved")
            .row("CPUs", limits.cpus())
            .row("Memory", usedOf(usage.memoryMiB(), limits.memoryMiB()) + " MiB")
            .row("Disk", usedOf(usage.diskMiB(), limits.diskMiB()) + " MiB")
            .row("Processes", usedOf(usage.processes(), limits.processes()))
            .row("Created", sandbox.createdAt())
            .row("Last used", sandbox.lastUsedAt())
            .row("Expires", sandbox.expiresAt())
            .row("Expires if idle", sandbox.idleExpiresAt())
            .toString();
    // These can hold a remedy, which a table's cell would cut short.
    List<Sandbox.Limitation> limitations = requireNonNullElse(sandbox.limitations(), List.of());
    return Stream.of(sandbox.statusReason(), sandbox.checkpointNotice())
            .filter(Objects::nonNull)
            .map(remark -> "\n\n" + Printable.line(remark))
            .collect(Collectors.joining("", facts, limitations.isEmpty() ? "" : "\n\nLimitations:"))
        + limitations.stream()
            .map(each -> "\n- " + Printable.line(each.effect()))
            .collect(Collectors.joining());
  }

  private static String wiring(Sandbox sandbox) {
    String services =
        sandbox.services().isEmpty() ? "" : "\n\n" + WireCommand.table(sandbox.services());
    List<EnvironmentStatus.Connection> connections =
        sandbox.environment() == null ? List.of() : sandbox.environment().connections();
    Table endpoints = new Table().row("ENDPOINT", "HEALTH");
    connections.forEach(
        each -> endpoints.row(each.endpoint(), each.reachable() ? "reachable" : each.detail()));
    return services + (connections.isEmpty() ? "" : "\n\n" + endpoints);
  }

  private static String usedOf(@Nullable Number used, long limit) {
    return (used == null ? "up to " : used + " of ") + limit;
  }

  private static String steps(List<Step> steps) {
    Table table = new Table().row("STEP", "AT", "ACTOR", "KIND", "RESULT", "CHANGED", "SUMMARY");
    for (Step step : steps) {
      String result = step.ok() == null ? "running" : step.ok() ? "ok" : "failed";
      String changed = step.changes() == null ? null : ChangedPaths.brief(step.changes());
      table.row(step.id(), step.at(), step.actor(), step.kind(), result, changed, step.summary());
    }
    return steps.isEmpty() ? "" : "\n\n" + table;
  }
}
