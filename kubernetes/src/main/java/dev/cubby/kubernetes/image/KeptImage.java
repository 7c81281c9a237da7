package dev.cubby.kubernetes.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.kubernetes.layer.FileTree;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Map;

/**
 * An image in the blob store.
 *
 * @param layers the blueprint's, and among them that of its {@link Fittings}
 * @param tree holds its {@link FileTree} in place of an archive
 * @param bytes what its files take, less those of an image that it was derived from
 * @param config as nodes get it; likewise {@code manifest}
 */
public record KeptImage(
    Blueprint blueprint,
    List<Layer> layers,
    Layer tree,
    long bytes,
    String config,
    String manifest) {

  /** The guest's binary runs only where the server's would. */
  public static final String ARCHITECTURE =
      System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";

  static final String MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

  /** A node needs nothing but the files: the pod names the command, and the server the rest. */
  static KeptImage of(Blueprint blueprint, List<Layer> layers, Layer tree, long bytes) {
    List<ImageDigest> plain = layers.stream().map(Layer::plainDigest).toList();
    String config =
        Json.MAPPER.writeValueAsString(
            Map.of(
                "architecture",
                ARCHITECTURE,
                "os",
                "linux",
                "rootfs",
                Map.of("type", "layers", "diff_ids", plain)));
    String manifest =
        Json.MAPPER.writeValueAsString(
            Map.of(
                "schemaVersion",
                2,
                "mediaType",
                MANIFEST_TYPE,
                "config",
                descriptor("config.v1+json", digestOf(config), config.length()),
                "layers",
                layers.stream()
                    .map(layer -> descriptor("layer.v1.tar+zstd", layer.digest(), layer.bytes()))
                    .toList()));
    return new KeptImage(blueprint, List.copyOf(layers), tree, bytes, config, manifest);
  }

  static ImageDigest digestOf(String document) {
    return Digests.of(document.getBytes(UTF_8));
  }

  private static Map<String, Object> descriptor(String type, ImageDigest digest, long size) {
    return Map.of("mediaType", "application/vnd.oci.image." + type, "digest", digest, "size", size);
  }
}
