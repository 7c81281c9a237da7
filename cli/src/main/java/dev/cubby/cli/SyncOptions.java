package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.LocalCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** What sync and pull have in common. */
final class SyncOptions {
  @Option(
      names = "--exclude",
      paramLabel = "PATTERN",
      description = "Leave this out, as .gitignore would. Repeatable.")
  List<String> exclude = new ArrayList<>();

  @Option(names = "--dry-run", description = "Only say what would happen.")
  boolean dryRun;

  static CopyPath inSandbox(String typed, String example) {
    CopyPath path = CopyPath.parse(typed);
    if (path.sandbox() == null) {
      throw CubbyException.invalid(
          "\"%s\" is not SANDBOX:PATH.".formatted(typed), "For example: " + example);
    }
    return path;
  }

  /** Each ends with a line break. */
  static String lines(String verb, LocalCalls.Names names) {
    int more = names.count() - names.paths().size();
    return Stream.concat(
            names.paths().stream(),
            more > 0 ? Stream.of("... and %,d more".formatted(more)) : Stream.empty())
        .map(path -> verb + " " + Printable.line(path) + "\n")
        .collect(Collectors.joining());
  }

  String summary(LocalCalls.Names moved, long bytes, String target, int unchanged) {
    return Printable.line(
        "%s%s (%s) to %s; %,d unchanged"
            .formatted(
                dryRun ? "A dry run, which changed nothing: " : "",
                Texts.count(moved.count(), "file"),
                Texts.bytes(bytes),
                target,
                unchanged));
  }
}
