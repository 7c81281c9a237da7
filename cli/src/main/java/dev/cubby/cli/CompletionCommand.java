package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print a completion script for bash and zsh.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  source <(cubby completion)",
      "  cubby completion > ~/.local/share/bash-completion/completions/cubby"
    })
final class CompletionCommand implements Runnable {
  enum Shell {
    BASH,
    ZSH
  }

  @Spec @Nullable CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "SHELL",
      description = "bash or zsh. One script serves both.")
  Shell shell = Shell.BASH;

  @Override
  public void run() {
    System.out.print(AutoComplete.bash("cubby", requireNonNull(spec).root().commandLine()));
    System.out.flush();
  }
}
