package dev.cubby.worker.linux;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares the versions of programs and kernels. */
public final class VersionNumbers {
  private static final Pattern NUMBER = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})");

  private VersionNumbers() {}

  /** Goes by the first number in the text that has a dot. */
  public static boolean isAtLeast(String version, int major, int minor) {
    Matcher found = NUMBER.matcher(version);
    return found.find()
        && Arrays.compare(
                new int[] {Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))},
                new int[] {major, minor})
            >= 0;
  }
}
