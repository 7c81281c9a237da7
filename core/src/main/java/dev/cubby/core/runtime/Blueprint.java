package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What an image is made of.
 *
 * @param layers the lowest first
 * @param user empty for root
 * @param directory empty for {@code /workspace}
 * @param formerDigests what the same files were called in the installations that exported them
 */
public record Blueprint(
    List<Layer> layers,
    Map<String, String> env,
    String user,
    String directory,
    List<ImageDigest> formerDigests) {

  /**
   * One layer.
   *
   * @param bytes its length as it is sent
   * @param plainDigest of its tar once decompressed, which OCI calls its diff id
   */
  public record Layer(long bytes, ImageDigest plainDigest) {}

  /** The same however the layers are compressed, and so whether they were pulled or loaded. */
  public ImageDigest digest() {
    List<Object> identity =
        List.of(
            layers.stream().map(Layer::plainDigest).toList(),
            new TreeMap<>(env),
            user,
            directory,
            formerDigests);
    return new ImageDigest(
        "sha256:" + DigestUtils.sha256Hex(Json.MAPPER.writeValueAsBytes(identity)));
  }

  public Image named(String name) {
    return new Image(name, digest(), env, user, directory);
  }
}
