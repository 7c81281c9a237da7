package dev.cubby.core;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.StoredImage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The images of a {@link FakeMachine}. They have no files. */
final class FakeImages implements Images {
  private final Map<ImageDigest, StoredImage> images = new ConcurrentHashMap<>();
  private final AtomicLong additions = new AtomicLong();

  volatile List<Image> builtIn = List.of(FakeMachine.SLIM);
  volatile List<AbsentImage> absent = List.of();

  FakeImages() {
    put(FakeMachine.SLIM.digest(), 0);
  }

  @Override
  public List<Image> list() {
    return builtIn;
  }

  @Override
  public List<AbsentImage> absent() {
    return absent;
  }

  @Override
  public void prepare(String name) {
    absent = List.of(new AbsentImage(name, "0:01 downloading", null));
  }

  @Override
  public List<StoredImage> stored() {
    return List.copyOf(images.values());
  }

  @Override
  public StoredImage add(Blueprint blueprint, InputStream layers) throws IOException {
    return put(blueprint.digest(), layers.transferTo(OutputStream.nullOutputStream()));
  }

  @Override
  public ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer)
      throws IOException {
    byte[] tar = layer.readAllBytes();
    List<Blueprint.Layer> layers =
        List.of(new Blueprint.Layer(0, base), new Blueprint.Layer(tar.length, Digests.of(tar)));
    return put(new Blueprint(layers, env, "", "", List.of()).digest(), tar.length).digest();
  }

  @Override
  public List<String> pack(ImageDigest image, OutputStream layer) {
    return List.of();
  }

  @Override
  public void delete(ImageDigest image, Instant addedAt) {
    if (!image.equals(FakeMachine.SLIM.digest())) {
      images.computeIfPresent(image, (_, kept) -> kept.addedAt().equals(addedAt) ? null : kept);
    }
  }

  private StoredImage put(ImageDigest digest, long bytes) {
    StoredImage image =
        new StoredImage(
            digest, bytes, Instant.ofEpochMilli(additions.incrementAndGet()), List.of());
    images.put(digest, image);
    return image;
  }
}
