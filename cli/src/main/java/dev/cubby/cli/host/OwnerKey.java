package dev.cubby.cli.host;

import dev.cubby.core.id.Ids;
import dev.cubby.core.text.TextFiles;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The file that holds the owner's API key. The server trusts it, so deleting it is the recovery.
 */
final class OwnerKey {
  private static final String PREFIX = "cubby_";
  private static final int RANDOM_LENGTH = 40;
  private static final int MAX_BYTES = 4096;
  private static final Pattern FORM = Pattern.compile(PREFIX + "[0-9a-z]{" + RANDOM_LENGTH + "}");

  private OwnerKey() {}

  /** Reads the key, first making one if there is none, and keeps the file private. */
  static String readOrCreate(Path file, HostFiles.Owner caller) throws IOException {
    if (!Files.exists(file)) {
      HostFiles.write(file, PREFIX + Ids.randomText(RANDOM_LENGTH) + "\n", caller, 0600);
    }
    String key = read(file);
    Path real = file.toRealPath();
    if (caller.equals(HostFiles.Owner.ROOT)) {
      // A start by root, at boot for example, leaves the file with the person who has it.
      Files.setAttribute(real, "unix:mode", 0600);
    } else {
      HostFiles.assign(real, caller, 0600);
    }
    return key;
  }

  static String read(Path file) throws IOException {
    String key = TextFiles.read(file, MAX_BYTES).strip().toLowerCase(Locale.ROOT);
    if (!FORM.matcher(key).matches()) {
      throw CubbyException.invalid(
          "%s does not hold a key: one is %s and %d letters and digits, alone in the file."
              .formatted(file, PREFIX, RANDOM_LENGTH),
          "Delete the file, and the next cubby up makes a new key and revokes the old one.");
    }
    return key;
  }
}
