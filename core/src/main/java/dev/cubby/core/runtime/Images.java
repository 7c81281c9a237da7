package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Keeps the images that sandboxes can start from, by digest. It knows no project, so a digest must
 * never be taken on a caller's word. An image appears and goes whole, also after a crash. Safe for
 * many threads. Fails like {@link SandboxRuntime}, and with {@code NOT_FOUND} for an image that is
 * not there.
 */
public interface Images {
  /** The images that come with Cubby, which every project has. */
  List<Image> list();

  /** The rest of those that come with Cubby. */
  List<AbsentImage> absent();

  /**
   * Begins to prepare an image that comes with Cubby, unless that is done or under way, and returns
   * at once. Does nothing for any other name.
   */
  void prepare(String name);

  /** Every image on the machine. */
  List<StoredImage> stored();

  /**
   * Makes the image that has the {@link Blueprint#digest}. The layers are read and checked even if
   * it is there already, so a success shows that the caller has its content.
   *
   * @param layers each of the blueprint's (plain, gzip or zstd), one straight after another
   * @throws CubbyException {@code INVALID} for a layer that is damaged, leaves its root or has
   *     another digest, {@code TOO_LARGE} for too large an image, {@code NO_CAPACITY} when the host
   *     is nearly full; nothing is left behind
   */
  @Slow(minutes = Slow.COPYING)
  StoredImage add(Blueprint blueprint, InputStream layers) throws IOException;

  /**
   * Makes the image that is {@code base} with one more layer (plain, gzip or zstd). Its user and
   * directory stay, and {@code env} is all its variables. Fails like {@link #add}. Record the
   * result at once, since an image that nothing refers to is collected.
   */
  @Slow(minutes = Slow.COPYING)
  ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer)
      throws IOException;

  /**
   * Writes an image's files as one plain layer, always with the same bytes.
   *
   * @return a sentence for each kind of thing that a layer cannot hold, and so was left out
   */
  @Slow(minutes = Slow.COPYING)
  List<String> pack(ImageDigest image, OutputStream layer) throws IOException;

  /**
   * Deletes an image. Does nothing if it is missing, comes with Cubby, lies under a disk or
   * snapshot of this machine, is being read by a call, or has been added again since {@code
   * addedAt}.
   */
  @Slow(minutes = Slow.COPYING)
  void delete(ImageDigest image, Instant addedAt);
}
