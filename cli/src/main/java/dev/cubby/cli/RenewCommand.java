package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "renew",
    description = {
      "Move a sandbox's deadlines.",
      "Times count from now, and 0 removes a deadline."
    },
    footer = {"  cubby renew dev --ttl 2h", "  cubby renew dev --idle-timeout 0"})
final class RenewCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();
  @Mixin Deadlines deadlines = new Deadlines();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Sandbox sandbox = target.in(cubby).renew(RenewRequest.of(deadlines.ttl, deadlines.idleTimeout));
    output.print(
        sandbox,
        () ->
            new Table()
                .row("ID", "EXPIRES", "EXPIRES IF IDLE")
                .row(sandbox.id(), sandbox.expiresAt(), sandbox.idleExpiresAt())
                .toString());
    return 0;
  }
}
