package dev.cubby.worker.image;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Compression;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.LayerException;
import dev.cubby.worker.layer.Layers;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Program;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** An image that is being put together. Closing it deletes its folder, unless that was moved. */
final class Draft implements Closeable {
  static final String ROOT = "rootfs";

  private static final long CHECK_EVERY_BYTES = 1 << 20;
  private static final Duration LINK_DEADLINE = Duration.ofMinutes(30);

  private final Path folder;
  private final Layers layers;
  private final long reserveBytes;
  private final long maxBytes;
  private long linkedBytes;
  private long appliedBytes;

  Draft(Path drafts, Layers layers, Settings settings) throws IOException {
    this.layers = layers;
    this.reserveBytes = settings.get(Settings.DISK_RESERVE);
    this.maxBytes = settings.get(Settings.IMAGE_BYTES);
    HostSpace.require(drafts, reserveBytes);
    this.folder = Files.createDirectory(drafts.resolve(Ids.randomText(12)));
  }

  Path folder() {
    return folder;
  }

  /** About what its layers have added. */
  long appliedBytes() {
    return appliedBytes;
  }

  /**
   * Begins with another image's files. Hard links share their space and page cache, and are safe
   * because a layer replaces a file and never writes to one.
   */
  void link(Path root, long bytes) throws IOException {
    Program.SH.run(
        List.of("-c", "exec cp -alT -- \"$0\" \"$1\"", root.toString(), folder + "/" + ROOT),
        "",
        LINK_DEADLINE);
    linkedBytes = bytes;
  }

  /**
   * Applies the next layer, reading it to its end, and checks that it has this plain digest.
   *
   * @param title begins a sentence about it
   */
  void apply(String title, InputStream layer, ImageDigest expected) {
    ImageDigest found;
    try (InputStream plain = Compression.plain(CloseShieldInputStream.wrap(layer))) {
      found = apply(title, plain).plainDigest();
      layer.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw refusal(title, e);
    }
    if (!found.equals(expected)) {
      throw CubbyException.invalid(
          "%s unpacks to the digest %s, and the image says that it should be %s."
              .formatted(title, found, expected),
          "Nothing was kept. The image is damaged or was altered: get or build it again.");
    }
  }

  /**
   * Applies a layer that no manifest describes. Its bytes are hashed as they come, compressed or
   * not, which names it as surely and takes less time.
   */
  Blueprint.Layer apply(String title, InputStream layer) {
    MessageDigest hash = Digests.begin();
    Watched watched = new Watched(new DigestInputStream(layer, hash));
    try {
      long room = Math.max(0, maxBytes - linkedBytes - appliedBytes);
      appliedBytes += layers.apply(watched, folder.resolve(ROOT), room);
      return new Blueprint.Layer(watched.bytes, Digests.finish(hash));
    } catch (IOException e) {
      throw refusal(title, e);
    }
  }

  @Override
  public void close() throws IOException {
    Folders.delete(folder);
  }

  private CubbyException refusal(String title, IOException failure) {
    String message =
        "%s could not be unpacked: %s."
            .formatted(
                title, failure instanceof EOFException ? "it is cut short" : failure.getMessage());
    if (failure instanceof LayerException layer && layer.code() == ErrorCode.TOO_LARGE) {
      return new CubbyException(
          ErrorCode.TOO_LARGE,
          message,
          "Use a smaller image. One may unpack to %s, and the owner can raise image.max-size."
              .formatted(Texts.bytes(maxBytes)),
          failure);
    }
    return new CubbyException(
        ErrorCode.INVALID,
        message,
        "Nothing was kept. Get or build the image again: each layer must be a whole tar archive"
            + " (plain, gzip or zstd) that stays inside its root.",
        failure);
  }

  /** Counts a layer's bytes, and stops it before it fills the host. */
  private final class Watched extends ProxyInputStream {
    long bytes;

    Watched(InputStream layer) {
      super(layer);
    }

    @Override
    protected void afterRead(int count) {
      long before = bytes;
      bytes += Math.max(count, 0);
      if (bytes / CHECK_EVERY_BYTES != before / CHECK_EVERY_BYTES) {
        HostSpace.require(folder, reserveBytes);
      }
    }
  }
}
