package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "shell",
    description = {
      "Open a shell in a sandbox.",
      "Leave it with exit or Ctrl-D; the sandbox runs on. Without a terminal, the shell reads a"
          + " script from stdin."
    },
    footer = {"  cubby shell dev", "  cubby shell dev --user user", "  cubby shell dev < setup.sh"})
final class ShellCommand extends ClientCommand implements PassesExitCode {
  /** A shell line runs in bash where the image has it, and only bash sets this variable. */
  private static final String BEST_SHELL = "exec \"${BASH:-sh}\"";

  @Mixin SandboxArgument target = new SandboxArgument();
  @Mixin ProcessOptions process = new ProcessOptions();

  @Override
  int run(CubbyClient cubby) throws IOException {
    ExecRequest.Builder request =
        process.applyTo(ExecRequest.shell(BEST_SHELL)).note("cubby shell");
    return Foreground.exitCode(
        Foreground.run(
            target.in(cubby), request, LocalTerminal.isPresent(), Output.STDOUT, Output.STDERR));
  }
}
