package dev.cubby.core.file;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Map;

/** The rules of a file's metadata, which are E2B's. */
final class Metadata {
  /** Of the extended attributes that hold it. Programs in the sandbox may set them too. */
  static final String NAMESPACE = "user.e2b.";

  private static final int MAX_KEY_LENGTH = 255 - NAMESPACE.length();
  private static final int MAX_BYTES = 4096;

  private Metadata() {}

  static void require(Map<String, String> metadata) {
    long bytes = 0;
    for (Map.Entry<String, String> each : metadata.entrySet()) {
      String key = each.getKey();
      if (key.isEmpty() || key.length() > MAX_KEY_LENGTH || !isPrintable(key + each.getValue())) {
        throw CubbyException.invalid(
            "The metadata under '%s' cannot be stored.".formatted(Texts.abbreviate(key, 60)),
            "Use printable ASCII, and keys of 1 to %d characters.".formatted(MAX_KEY_LENGTH));
      }
      bytes += NAMESPACE.length() + key.length() + each.getValue().length();
    }
    if (bytes > MAX_BYTES) {
      throw CubbyException.invalid(
          "The metadata takes %,d bytes, and a file holds %,d.".formatted(bytes, MAX_BYTES),
          "Keep the larger values in a file of their own.");
    }
  }

  private static boolean isPrintable(String text) {
    return text.chars().allMatch(each -> each >= ' ' && each <= '~');
  }
}
