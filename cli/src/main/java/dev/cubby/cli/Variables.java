package dev.cubby.cli;

import dev.cubby.sdk.CubbyException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option that sets environment variables. */
final class Variables {
  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME[=VALUE]",
      description = "Set a variable; NAME alone passes yours on. May be repeated.")
  List<String> assignments = new ArrayList<>();

  Map<String, String> values() {
    Map<String, String> values = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      String value = parts.length == 2 ? parts[1] : System.getenv(assignment);
      if (value == null) {
        throw CubbyException.invalid(
            "The variable " + assignment + " is not set here, so --env cannot pass it on.",
            "Export it, or write --env " + assignment + "=VALUE.");
      }
      values.put(parts[0], value);
    }
    return values;
  }
}
