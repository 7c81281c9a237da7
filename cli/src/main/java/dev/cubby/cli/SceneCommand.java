package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.SceneResult;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "scene",
    description = {
      "Run JavaScript in the preview page that was opened last.",
      "It prints the value as JSON, and exits with 1 if the code throws."
    },
    footer = "  cubby scene dev document.title")
final class SceneCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      paramLabel = "JS",
      description = "An expression, or statements that return a value.")
  String js = "";

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    SceneResult result = sandbox.in(cubby).scene(js);
    Object value = result.value();
    if (result.error() != null && !output.json) {
      Output.remark(result.error());
    } else {
      output.print(result, () -> value == null ? "null" : Printable.json(value));
    }
    return result.error() == null ? 0 : 1;
  }
}
