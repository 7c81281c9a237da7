package dev.cubby.cli;

import dev.cubby.sdk.CdpToken;
import dev.cubby.sdk.CubbyClient;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "cdp",
    description = {
      "Print a URL for one CDP connection to a sandbox's browser.",
      "Connect within 30 seconds, and send this command's API key as an Authorization header too."
    },
    footer = "  node drive.mjs \"$(cubby cdp jobs)\"")
final class CdpCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    CdpToken token = sandbox.in(cubby).screen().cdp();
    output.print(token, () -> Printable.line(token.url()));
    return 0;
  }
}
