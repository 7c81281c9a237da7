package dev.cubby.worker.oci;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.disk.LocalDisks;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Provides containers on empty disks: at once for the default image, else by starting one. */
final class Pool implements Closeable {
  /** Long enough for the first commands of a sandbox, which a refill would slow. */
  private static final Duration REST_AFTER_CLAIM = Duration.ofMillis(100);

  /** A container in which no command has run. Closing it destroys it and its draft. */
  record Fresh(Container container, Disk draft, LocalDisks disks) implements Closeable {
    @Override
    public void close() throws IOException {
      container.destroy();
      disks.discard(draft);
    }
  }

  private final Runc runc;
  private final LocalDisks disks;
  private final Images images;
  private final String imageName;
  private final Stock<Fresh> stock;

  Pool(Runc runc, LocalDisks disks, Images images, Settings settings) {
    this.runc = runc;
    this.disks = disks;
    this.images = images;
    this.imageName = settings.get(Settings.IMAGE);
    this.stock =
        new Stock<>(
            "pool", settings.get(Settings.POOL), REST_AFTER_CLAIM, () -> start(defaultImage()));
  }

  void fill() {
    stock.start();
  }

  Fresh take(ImageDigest image) throws IOException {
    disks.requireRoom();
    Optional<Fresh> warm = stock.take(member -> fits(member, image));
    if (warm.isPresent()) {
      return warm.get();
    }
    // A miss may mean that members have died, or that their image's name has gone to another.
    ImageDigest current = defaultDigest().orElse(image);
    stock.discard(member -> !fits(member, current));
    return start(image);
  }

  @Override
  public void close() throws IOException {
    stock.close();
  }

  private static boolean fits(Fresh member, ImageDigest image) {
    return member.draft().image().equals(image) && member.container().isAlive();
  }

  private Fresh start(ImageDigest image) throws IOException {
    Disk draft = disks.draft(image);
    try {
      return new Fresh(runc.start(draft), draft, disks);
    } catch (IOException | RuntimeException e) {
      disks.discard(draft);
      throw e;
    }
  }

  private ImageDigest defaultImage() throws IOException {
    return defaultDigest().orElseThrow(() -> new IOException("No image is named " + imageName));
  }

  private Optional<ImageDigest> defaultDigest() {
    return images.list().stream()
        .filter(image -> image.name().equals(imageName))
        .map(Image::digest)
        .findFirst();
  }
}
