package dev.cubby.core.artifact;

import dev.cubby.core.sandbox.SandboxRow;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an artifact before its content.
 *
 * @param path absolute and {@link #tidy}; with the sandbox, it says what this is a version of
 * @param type absent to have it guessed
 */
record NewArtifact(SandboxRow sandbox, String path, String name, @Nullable String type) {

  static NewArtifact ofFile(SandboxRow sandbox, String path, @Nullable String type) {
    return new NewArtifact(sandbox, path, lastName(path), type);
  }

  static NewArtifact ofFolder(SandboxRow sandbox, String path) {
    return new NewArtifact(sandbox, path, lastName(path) + ".tar.gz", "application/gzip");
  }

  /** One spelling for an absolute path. Only the sandbox can say what {@code ..} and links mean. */
  static String tidy(String path) {
    return Pattern.compile("/")
        .splitAsStream(path)
        .filter(part -> !part.isEmpty() && !part.equals("."))
        .collect(Collectors.joining("/", "/", ""));
  }

  private static String lastName(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.isEmpty() || name.equals("..") ? "folder" : name;
  }
}
