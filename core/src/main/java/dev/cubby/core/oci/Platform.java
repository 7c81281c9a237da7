package dev.cubby.core.oci;

import dev.cubby.core.text.Texts;
import org.jspecify.annotations.Nullable;

/** What an image runs on, in Go's words. */
public record Platform(
    @Nullable String os, @Nullable String architecture, @Nullable String variant) {
  public static final Platform HERE =
      new Platform("linux", System.getProperty("os.arch").replace("aarch64", "arm64"), null);

  /** What is left unsaid fits. */
  boolean runsHere() {
    return fits(os, HERE.os) && fits(architecture, HERE.architecture);
  }

  /** Whether it needs no more than every processor of its architecture has. */
  boolean isBaseline() {
    return variant == null || variant.matches("|v1|v8");
  }

  @Override
  public String toString() {
    return Texts.abbreviate(os + "/" + architecture, 40);
  }

  private static boolean fits(@Nullable String wanted, @Nullable String present) {
    return wanted == null || wanted.isEmpty() || wanted.equals(present);
  }
}
