package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Reads the text files that come with Cubby. */
public final class Resource {
  private Resource() {}

  /** {@code name} is in the package of {@code beside}. */
  public static String text(Class<?> beside, String name) {
    try (InputStream file = requireNonNull(beside.getResourceAsStream(name), name)) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
