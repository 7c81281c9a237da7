package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.SandboxClient;
import picocli.CommandLine.Parameters;

/** The first argument of most commands. */
final class SandboxArgument {
  @Parameters(index = "0", paramLabel = "SANDBOX", description = "A sandbox's id or name.")
  String idOrName = "";

  SandboxClient in(CubbyClient cubby) {
    return cubby.sandbox(idOrName);
  }
}
