package dev.cubby.core.file;

import dev.cubby.core.sandbox.Running;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.ArrayDeque;
import java.util.Deque;

/** Paths as E2B reads them: from a user's home, and with {@code ..} undone without a look. */
public final class HomePaths {
  private HomePaths() {}

  /** Throws {@code UNAUTHENTICATED} if the sandbox has no such user, as E2B does. */
  public static String home(Running sandbox, String user) {
    return sandbox
        .guest()
        .paths(Texts.withoutNul("The user", user), Metadata.NAMESPACE)
        .home()
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAUTHENTICATED,
                "The sandbox has no user \"%s\".".formatted(Texts.abbreviate(user, 60)),
                "Name one from its /etc/passwd, such as user or root."));
  }

  /** Makes a path absolute and plain. Both a relative one and {@code ~} start at {@code home}. */
  public static String resolve(String home, String path) {
    if (path.equals("~") || path.startsWith("~/")) {
      return plain(home + path.substring(1));
    }
    if (path.startsWith("~")) {
      throw CubbyException.invalid(
          "'%s' starts with another user's ~, which is not expanded."
              .formatted(Texts.abbreviate(path, 200)),
          "Write that home folder out, or put ./ before a name that starts with ~.");
    }
    return plain(path.startsWith("/") ? path : home + "/" + path);
  }

  private static String plain(String path) {
    Deque<String> parts = new ArrayDeque<>();
    for (String part : path.split("/", -1)) {
      switch (part) {
        case "", "." -> {}
        case ".." -> parts.pollLast();
        default -> parts.add(part);
      }
    }
    return "/" + String.join("/", parts);
  }
}
