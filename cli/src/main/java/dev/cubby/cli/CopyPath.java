package dev.cubby.cli;

import dev.cubby.sdk.CubbyException;
import java.io.File;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One argument of cp, and cp's rules for where a source ends up.
 *
 * @param sandbox absent for a path on this computer
 */
record CopyPath(@Nullable String sandbox, String path) {
  /** What is at a path now. */
  enum Kind {
    MISSING,
    FILE,
    FOLDER
  }

  private static final Pattern IN_SANDBOX = Pattern.compile("([^/:]+):(.*)", Pattern.DOTALL);

  static CopyPath parse(String argument) {
    if (argument.isEmpty()) {
      throw CubbyException.invalid("A path is empty.", "Write . for the current folder.");
    }
    String text = argument.replace(File.separatorChar, '/');
    Matcher remote = IN_SANDBOX.matcher(text);
    // On Windows, C:/ is a drive.
    if (!remote.matches() || new File(text).isAbsolute()) {
      return new CopyPath(null, text);
    }
    return new CopyPath(remote.group(1), remote.group(2).isEmpty() ? "." : remote.group(2));
  }

  /** The path that {@code source} gets when it is copied to this one. */
  String placeFor(CopyPath source, Kind sourceKind, Kind kind, boolean oneOfSeveral) {
    if (kind == Kind.FOLDER) {
      // A browser sandbox refuses a path that has a dot for a part.
      String folder =
          sandbox != null && path.equals(".") ? "" : path + (path.endsWith("/") ? "" : "/");
      return source.name().map(name -> folder + name).orElse(path);
    }
    boolean meantAsFolder = path.endsWith("/") || name().isEmpty();
    if (oneOfSeveral || (sourceKind == Kind.FOLDER ? kind == Kind.FILE : meantAsFolder)) {
      throw CubbyException.invalid(
          "Cannot copy %s to %s, which is not a folder.".formatted(source, this),
          "Make that folder first, or choose another target.");
    }
    return path;
  }

  /** The last part of the path; none for /, . and .., which stand for a folder's contents. */
  private Optional<String> name() {
    String trimmed = path.replaceAll("/+\\z", "");
    String name = trimmed.substring(trimmed.lastIndexOf('/') + 1);
    return name.isEmpty() || name.equals(".") || name.equals("..")
        ? Optional.empty()
        : Optional.of(name);
  }

  @Override
  public String toString() {
    return sandbox == null ? path : sandbox + ":" + path;
  }
}
