package dev.cubby.core.image;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.OciImage;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says which image an exported snapshot's first layer is. An export flattens that image, which
 * changes its digest, so only these labels can tell an installation that it has it already.
 *
 * @param digests what the image was called in each installation that it has been in, latest first
 */
record Provenance(String imageName, List<ImageDigest> digests) {
  private static final String NAME = "dev.cubby.image.name";
  private static final String DIGESTS = "dev.cubby.image.digests";
  private static final int MAX_DIGESTS = 16;

  static Provenance of(String imageName, StoredImage image) {
    return new Provenance(
        imageName,
        Stream.concat(Stream.of(image.digest()), image.formerDigests().stream())
            .limit(MAX_DIGESTS)
            .toList());
  }

  /** An image that was built on an export has its labels too, and more layers. */
  static Provenance read(OciImage exported) {
    String name = Texts.label("The image's name", exported.labels().get(NAME), 1000);
    String digests = exported.labels().get(DIGESTS);
    if (name == null || digests == null || exported.layerCount() != 2) {
      throw notASnapshot();
    }
    return new Provenance(
        name,
        Stream.of(digests.split(" ", MAX_DIGESTS + 1))
            .limit(MAX_DIGESTS)
            .map(ImageDigest::new)
            .toList());
  }

  static CubbyException notASnapshot() {
    return CubbyException.invalid(
        "The archive holds no snapshot: cubby snapshot export did not write it.",
        "Load it as an image instead, with cubby image load.");
  }

  Map<String, String> labels() {
    return Map.of(
        NAME,
        imageName,
        DIGESTS,
        digests.stream().map(ImageDigest::value).collect(Collectors.joining(" ")));
  }
}
