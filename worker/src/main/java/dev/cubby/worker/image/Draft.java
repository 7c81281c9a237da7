package dev.cubby.worker.image;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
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
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;

/** An image that is being put together. Closing it deletes its folder, unless that was moved. */
final class Draft implements Closeable {
  static final String ROOT = "rootfs";

  private static final Duration LINK_DEADLINE = Duration.ofMinutes(30);

  private final Path folder;
  private final Layers layers;
  private final long maxBytes;
  private final Allowance allowance;

  /** {@code linkedBytes} is the size of the image that it will {@link #link}, if any. */
  Draft(Path drafts, Layers layers, Settings settings, long linkedBytes) throws IOException {
    long reserveBytes = settings.get(Settings.DISK_RESERVE);
    HostSpace.require(drafts, reserveBytes);
    this.layers = layers;
    this.maxBytes = settings.get(Settings.IMAGE_BYTES);
    this.allowance =
        new Allowance(
            Math.max(0, maxBytes - linkedBytes), () -> HostSpace.require(drafts, reserveBytes));
    this.folder = Files.createDirectory(drafts.resolve(Ids.randomText(12)));
  }

  Path folder() {
    return folder;
  }

  /** About what its layers have added. */
  long appliedBytes() {
    return allowance.usedBytes();
  }

  /**
   * Begins with another image's files. Hard links share their space and page cache, and are safe
   * because a layer replaces a file and never writes to one.
   */
  void link(Path root) throws IOException {
    Program.SH.run(
        List.of("-c", "exec cp -alT -- \"$0\" \"$1\"", root.toString(), folder + "/" + ROOT),
        "",
        LINK_DEADLINE);
  }

  /**
   * Applies the next layer, reading it to its end, and checks that it has this plain digest.
   *
   * @param title begins a sentence about it
   */
  void apply(String title, InputStream layer, ImageDigest expected) {
    MessageDigest hash = Digests.begin();
    unpack(title, layer, new DigestOutputStream(OutputStream.nullOutputStream(), hash));
    ImageDigest found = Digests.finish(hash);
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
  Blueprint.Layer apply(String title, InputStream layer) throws IOException {
    MessageDigest hash = Digests.begin();
    BoundedInputStream counted =
        BoundedInputStream.builder().setInputStream(new DigestInputStream(layer, hash)).get();
    unpack(title, counted, OutputStream.nullOutputStream());
    return new Blueprint.Layer(counted.getCount(), Digests.finish(hash));
  }

  @Override
  public void close() throws IOException {
    Folders.delete(folder);
  }

  private void unpack(String title, InputStream layer, OutputStream tar) {
    try {
      layers.apply(layer, folder.resolve(ROOT), allowance, tar);
    } catch (IOException e) {
      throw refusal(title, e);
    }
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
}
