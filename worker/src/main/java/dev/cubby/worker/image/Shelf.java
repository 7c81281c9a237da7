package dev.cubby.worker.image;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The finished images, each in a folder that comes and goes by rename. Safe for many threads. */
final class Shelf {
  /** Its time of change is when the image was last added. */
  private static final String LABEL = "image.json";

  /**
   * What is kept beside an image's files.
   *
   * @param base the image with which it shares all but {@code ownBytes}, if it was derived
   */
  record Label(Blueprint blueprint, long bytes, @Nullable ImageDigest base, long ownBytes) {}

  private final Path folder;
  private final List<ImageDigest> borrowed = new ArrayList<>();

  Shelf(Path folder) {
    this.folder = folder;
  }

  Path folder(ImageDigest digest) {
    Path image = folder.resolve(digest.hex());
    if (!Files.isDirectory(image)) {
      throw CubbyException.notFound(
          "This machine has no image %s.".formatted(digest),
          "Start from an image that it has, or pull or load that one again.");
    }
    return image;
  }

  Label label(ImageDigest digest) {
    return Json.MAPPER.readValue(folder(digest).resolve(LABEL), Label.class);
  }

  /** The place for what is unfinished or unwanted, on the same file system. */
  Path drafts() throws IOException {
    // Images hold setuid programs and folders that anyone can write.
    return Files.createDirectories(Folders.ensure(folder, 0700).resolve("drafts"));
  }

  synchronized List<StoredImage> all() throws IOException {
    List<StoredImage> images = new ArrayList<>();
    for (String name : Folders.names(folder)) {
      if (Files.exists(folder.resolve(name).resolve(LABEL))) {
        images.add(describe(new ImageDigest("sha256:" + name)));
      }
    }
    return images;
  }

  /** Keeps a draft, unless the same image is here already. */
  StoredImage put(Draft draft, Blueprint blueprint, @Nullable ImageDigest base) throws IOException {
    Label label =
        new Label(blueprint, Folders.usedBytes(draft.folder()), base, draft.appliedBytes());
    Files.write(
        draft.folder().resolve(LABEL),
        Json.MAPPER.writeValueAsBytes(label),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.SYNC);
    StoredImage image = moveIn(draft.folder(), blueprint.digest());
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    }
    return image;
  }

  /** Keeps an image from being removed until the result is closed. */
  synchronized Closeable borrow(ImageDigest digest) {
    borrowed.add(digest);
    return () -> {
      synchronized (this) {
        borrowed.remove(digest);
      }
    };
  }

  /** Does nothing if it is missing, borrowed, or was added at another time. */
  void remove(ImageDigest digest, Instant addedAt) throws IOException {
    Path image = folder.resolve(digest.hex());
    Path unwanted = drafts().resolve(Ids.randomText(12));
    synchronized (this) {
      if (Files.exists(image)
          && !borrowed.contains(digest)
          && describe(digest).addedAt().equals(addedAt)) {
        Files.move(image, unwanted, ATOMIC_MOVE);
      }
    }
    Folders.delete(unwanted);
  }

  private synchronized StoredImage moveIn(Path draft, ImageDigest digest) throws IOException {
    Path image = folder.resolve(digest.hex());
    if (Files.notExists(image)) {
      Files.move(draft, image, ATOMIC_MOVE);
    }
    Files.setLastModifiedTime(image.resolve(LABEL), FileTime.from(Instant.now()));
    return describe(digest);
  }

  private StoredImage describe(ImageDigest digest) throws IOException {
    Label label = label(digest);
    boolean shares = label.base() != null && Files.exists(folder.resolve(label.base().hex()));
    return new StoredImage(
        digest,
        shares ? label.ownBytes() : label.bytes(),
        Files.getLastModifiedTime(folder(digest).resolve(LABEL)).toInstant(),
        label.blueprint().formerDigests());
  }
}
