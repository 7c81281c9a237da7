package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Mixin;

/**
 * A command that does one thing to each of its arguments. As with rm, one that fails does not spare
 * the others.
 */
abstract class EachCommand extends ClientCommand {
  @Mixin Output output = new Output();

  abstract List<String> targets();

  abstract void runOn(CubbyClient cubby, String target) throws IOException;

  @Override
  final int run(CubbyClient cubby) throws IOException {
    int exitCode = 0;
    for (String target : targets()) {
      try {
        runOn(cubby, target);
      } catch (CubbyException e) {
        FailureReport.print(e.problem(), output.json);
        exitCode = e.code().exitCode();
      }
    }
    return exitCode;
  }
}
