package dev.cubby.core.runtime;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An image that comes with Cubby, built ahead for a server that cannot build it. A folder holds
 * {@link #LIST}, each image after its base, and their layers.
 *
 * @param recipe changes when the image does
 * @param base the name of the image below its one layer
 */
public record PackedImage(
    String name, String recipe, @Nullable String base, Map<String, String> env) {
  public static final String LIST = "images.json";

  /** The name of its layer's file. */
  public String layer() {
    return name + ".tar.zst";
  }
}
