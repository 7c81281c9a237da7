package dev.cubby.core.oci;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.ImageDigest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Points to a blob or a manifest. */
public record Descriptor(
    @Nullable String mediaType,
    ImageDigest digest,
    long size,
    @Nullable Platform platform,
    @Nullable Map<String, String> annotations) {
  public Descriptor {
    requireNonNull(digest);
    if (size < 0 || size > 1L << 50) {
      throw new IllegalArgumentException("No blob has that size");
    }
  }

  Descriptor(@Nullable String mediaType, ImageDigest digest, long size) {
    this(mediaType, digest, size, null, null);
  }

  boolean runsHere() {
    return platform == null || platform.runsHere();
  }

  void require(ImageDigest foundDigest, long foundSize) {
    if (foundSize != size) {
      throw Documents.damaged(
          "The image's part %s %s: it should have %,d bytes."
              .formatted(digest, foundSize < size ? "is cut short" : "is too long", size));
    }
    if (!foundDigest.equals(digest)) {
      throw Documents.damaged(
          "The image's part %s has the wrong digest, %s.".formatted(digest, foundDigest));
    }
  }
}
