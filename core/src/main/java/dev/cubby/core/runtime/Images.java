package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** The images that sandboxes can start from. Fails like {@link SandboxRuntime}. */
public interface Images {
  /** The images that come with Cubby, which every project has. */
  List<Image> list();

  /**
   * Makes the image that is {@code base} with one more layer (plain, gzip or zstd) and other
   * variables. Its user and directory stay.
   */
  @Slow(minutes = Slow.COPYING)
  ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer)
      throws IOException;
}
