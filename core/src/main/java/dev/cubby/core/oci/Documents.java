package dev.cubby.core.oci;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Reads the JSON that describes an image. Each record refuses what it cannot do without. */
public final class Documents {
  private static final int MAX_BYTES = 2 << 20;

  private Documents() {}

  /** Reads to the end; {@code what} is such as "manifest". */
  public static byte[] read(String what, InputStream document) throws IOException {
    byte[] bytes = document.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The image's %s is over %s.".formatted(what, Texts.bytes(MAX_BYTES)),
          "Check that this is a container image.");
    }
    return bytes;
  }

  static <T> T parse(String what, byte[] json, Class<T> type) {
    JacksonException failure = null;
    try {
      T document = Json.MAPPER.readValue(json, type);
      if (document != null) {
        return document;
      }
    } catch (JacksonException e) {
      failure = e;
    }
    throw new CubbyException(
        ErrorCode.INVALID,
        "The image's %s is damaged, or has a digest that is not SHA-256.".formatted(what),
        "Check that this is a container image, and get or build it again.",
        failure);
  }

  static CubbyException damaged(String message) {
    return CubbyException.invalid(
        message, "Nothing was kept. The image is damaged or was altered: get or build it again.");
  }

  static <T> List<T> listed(@Nullable List<T> list) {
    return list == null ? List.of() : List.copyOf(list);
  }

  static Map<String, String> mapped(@Nullable Map<String, String> map) {
    return map == null ? Map.of() : Map.copyOf(map);
  }
}
