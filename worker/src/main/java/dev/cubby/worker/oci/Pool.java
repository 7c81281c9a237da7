package dev.cubby.worker.oci;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.disk.LocalDisks;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Provides containers on empty disks: at once if one waits with that image and isolation. */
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

  private final Starter starter;
  private final LocalDisks disks;
  private final Images images;
  private final String imageName;
  private final Map<Isolation, Stock<Fresh>> stocks = new EnumMap<>(Isolation.class);

  Pool(Starter starter, LocalDisks disks, Images images, Settings settings) {
    this.starter = starter;
    this.disks = disks;
    this.images = images;
    this.imageName = settings.get(Settings.IMAGE);
    for (Isolation isolation : Isolation.values()) {
      stocks.put(
          isolation,
          new Stock<>(
              Json.name(isolation) + " pool",
              // A virtual machine must know its size before it boots.
              isolation == Isolation.MICROVM ? 0 : settings.get(Settings.POOL),
              REST_AFTER_CLAIM,
              () -> start(defaultImage(), isolation, null)));
    }
  }

  /** The stronger levels cost more to keep waiting, so each is filled only once it is used. */
  void fill() {
    stock(Isolation.CONTAINER).start();
  }

  Fresh take(ImageDigest image, Isolation isolation, Limits limits) throws IOException {
    disks.requireRoom();
    Stock<Fresh> stock = stock(isolation);
    Optional<Fresh> warm = stock.take(member -> fits(member, image));
    if (warm.isPresent()) {
      return warm.get();
    }
    // A miss may mean that members have died, or that their image's name has gone to another.
    Optional<ImageDigest> current = defaultDigest();
    stock.discard(member -> !fits(member, current.orElse(image)));
    Fresh cold = start(image, isolation, limits);
    if (isolation != Isolation.CONTAINER && current.equals(Optional.of(image))) {
      stock.start();
    }
    return cold;
  }

  @Override
  public void close() throws IOException {
    for (Stock<Fresh> stock : stocks.values()) {
      stock.close();
    }
  }

  private Stock<Fresh> stock(Isolation isolation) {
    return Objects.requireNonNull(stocks.get(isolation));
  }

  private static boolean fits(Fresh member, ImageDigest image) {
    return member.draft().image().equals(image) && member.container().isAlive();
  }

  private Fresh start(ImageDigest image, Isolation isolation, @Nullable Limits limits)
      throws IOException {
    Disk draft = disks.draft(image);
    try {
      return new Fresh(starter.start(draft, isolation, limits), draft, disks);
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
