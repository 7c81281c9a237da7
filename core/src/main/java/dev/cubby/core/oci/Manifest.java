package dev.cubby.core.oci;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cubby.sdk.CubbyException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An image's manifest, or an index of manifests. OCI's and Docker's have the same fields. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Manifest(
    int schemaVersion,
    @Nullable String mediaType,
    @Nullable Descriptor config,
    List<Descriptor> layers,
    List<Descriptor> manifests) {
  static final String IMAGE = "application/vnd.oci.image.manifest.v1+json";
  static final String INDEX = "application/vnd.oci.image.index.v1+json";

  public static final List<String> MEDIA_TYPES =
      List.of(
          IMAGE,
          INDEX,
          "application/vnd.docker.distribution.manifest.v2+json",
          "application/vnd.docker.distribution.manifest.list.v2+json");

  public Manifest {
    layers = Documents.listed(layers);
    manifests = Documents.listed(manifests);
  }

  public static Manifest parse(byte[] json) {
    Manifest manifest = Documents.parse("manifest", json, Manifest.class);
    if (manifest.schemaVersion != 2) {
      throw CubbyException.invalid(
          "The image's manifest has the schema version %d, and Cubby reads only 2."
              .formatted(manifest.schemaVersion),
          "Build or push the image again with a current tool.");
    }
    return manifest;
  }

  /** An index's entries for this machine, the most suitable first; never none. */
  List<Descriptor> runnable() {
    List<Descriptor> fitting =
        manifests.stream()
            .filter(Descriptor::runsHere)
            .sorted(Comparator.comparingInt(Manifest::rank))
            .toList();
    if (fitting.isEmpty()) {
      throw foreign(
          manifests.stream()
              .map(entry -> String.valueOf(entry.platform()))
              .filter(platform -> !platform.startsWith("unknown")) // Those are attestations.
              .distinct()
              .limit(10)
              .collect(Collectors.joining(", ")));
    }
    return fitting;
  }

  static CubbyException foreign(String platforms) {
    return CubbyException.invalid(
        "The image is for %s, and this machine is %s."
            .formatted(platforms.isEmpty() ? "no platform" : platforms, Platform.HERE),
        "Use an image that was built for %s.".formatted(Platform.HERE));
  }

  private static int rank(Descriptor entry) {
    Platform platform = entry.platform();
    if (platform == null) {
      return 2;
    }
    return platform.isBaseline() ? 0 : 1;
  }
}
