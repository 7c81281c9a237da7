package dev.cubby.core.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.CubbyException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the names that senders give to their files. */
final class SentNames {
  private static final int MAX_BYTES = 255;

  /** By name, since documents and packages of many kinds are zip archives inside. */
  private static final Pattern ARCHIVE =
      Pattern.compile("(?is).*\\.(zip|tar|tgz|tar ?(\\(\\d+\\))?\\.gz)");

  private SentNames() {}

  /** The name without the sender's folders; empty if there is none. */
  static String check(@Nullable String sent) {
    if (sent == null) {
      return "";
    }
    String name = sent.substring(Math.max(sent.lastIndexOf('/'), sent.lastIndexOf('\\')) + 1);
    if (name.matches("\\.{0,2}")
        || name.getBytes(UTF_8).length > MAX_BYTES
        || name.chars().anyMatch(Character::isISOControl)) {
      throw CubbyException.invalid(
          "The file's name is only dots, is over %d bytes, or holds a control character."
              .formatted(MAX_BYTES),
          "Rename it, and upload it again.");
    }
    return name;
  }

  /** Also knows the "a.tar (1).gz" that a browser makes of a second download. */
  static boolean isArchive(String name) {
    return ARCHIVE.matcher(name).matches();
  }
}
