package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Deletes the images that nothing refers to.
 *
 * <p>An image must first be seen unused for {@link Settings#IMAGE_KEEP}, which is the time that a
 * call has between finding or making an image and recording it. So a start takes no lock. An unused
 * image can get a new reference only by being added again, which starts its time afresh, and the
 * machine refuses a deletion that was decided before that.
 */
public final class ImageCollector {
  private static final Duration PULL_HISTORY = Duration.ofDays(1);

  private final Context context;
  private final Images images;
  private Map<Addition, Instant> unusedSince = Map.of();

  private record Addition(ImageDigest digest, Instant at) {}

  public ImageCollector(Context context, Images images) {
    this.context = context;
    this.images = images;
  }

  /** Fails the pulls that this server had begun before it was restarted. Call it before any. */
  public void recover() {
    context.store().change(db -> PullTable.failAbandoned(db, context.holder(), context.now()));
  }

  /** One round, for one thread at a time. */
  public void collect() {
    Instant now = context.now();
    context
        .store()
        .change(db -> {
          PullTable.failAbandoned(db, "", now);
          PullTable.forgetEnded(db, now.minus(PULL_HISTORY));
        });
    List<StoredImage> stored = images.stored();
    Set<ImageDigest> referenced = context.store().read(ImageTable::referenced);
    Map<Addition, Instant> unused = new HashMap<>();
    for (StoredImage image : stored) {
      if (!referenced.contains(image.digest())) {
        Addition addition = new Addition(image.digest(), image.addedAt());
        unused.put(addition, unusedSince.getOrDefault(addition, context.now()));
      }
    }
    unusedSince = unused;
    Instant due = now.minus(context.settings().get(Settings.IMAGE_KEEP));
    unused.forEach((addition, since) -> {
      if (!since.isAfter(due)) {
        images.delete(addition.digest(), addition.at());
      }
    });
  }
}
