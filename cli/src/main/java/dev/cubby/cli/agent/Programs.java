package dev.cubby.cli.agent;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyException;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds programs as a shell would. */
public final class Programs {
  private static final List<String> ENDINGS =
      File.separatorChar == '\\' ? List.of(".exe", ".cmd", "") : List.of("");

  private Programs() {}

  /** A path or a name. Links are kept, since an upgrade moves what they lead to. */
  public static Path require(String typed) {
    String name =
        typed
            .strip()
            .replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home")));
    return (name.contains("/") || name.contains(File.separator) ? runnable(name) : onPath(name))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no program %s.".formatted(typed),
                "Install the CLI, and pass its path or its name on the PATH as --cli."));
  }

  static Optional<Path> onPath(String name) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(requireNonNullElse(System.getenv("PATH"), ""))
        .filter(folder -> !folder.isEmpty())
        .flatMap(folder -> runnable(folder + File.separator + name).stream())
        .findFirst();
  }

  private static Optional<Path> runnable(String path) {
    return ENDINGS.stream()
        .map(ending -> new File(path + ending))
        .filter(file -> file.isFile() && file.canExecute())
        .map(file -> file.toPath().toAbsolutePath())
        .findFirst();
  }
}
