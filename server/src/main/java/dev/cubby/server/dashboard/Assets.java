package dev.cubby.server.dashboard;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The files that the dashboard's module built, from its jar. */
public final class Assets {
  private static final String FOLDER = "/dev/cubby/dashboard/";

  private Assets() {}

  public static ByteBuffer require(String name) {
    return find(name)
        .orElseThrow(() -> new IllegalStateException("The dashboard's jar lacks " + name));
  }

  static Optional<ByteBuffer> find(String name) {
    try (InputStream file = Assets.class.getResourceAsStream(FOLDER + name)) {
      return file == null ? Optional.empty() : Optional.of(ByteBuffer.wrap(file.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
