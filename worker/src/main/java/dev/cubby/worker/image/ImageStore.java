package dev.cubby.worker.image;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.Layers;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** One installation's images, each unpacked into one tree. All its state is on disk. */
public final class ImageStore implements Images {
  private final Path folder;
  private final Settings settings;
  private final Shelf shelf;
  private final Tags tags;
  private final Layers layers;
  private final Preparations preparations = new Preparations(this);
  private volatile Predicate<ImageDigest> needed = _ -> false;

  /** All that is here besides files. Each image comes after its base. */
  public record Catalog(List<Kept> images, List<Tag> tags) {}

  /** {@code base} is null unless it was derived from one that is still here. */
  public record Kept(ImageDigest digest, Blueprint blueprint, @Nullable ImageDigest base) {}

  /** What a name stands for; the recipe is empty unless Cubby built the image. */
  public record Tag(Image image, String recipe) {}

  public ImageStore(Installation installation, Settings settings) {
    this.folder = installation.workerData().resolve("images");
    this.settings = settings;
    this.shelf = new Shelf(folder);
    this.tags = new Tags(folder.resolve("tags"));
    this.layers = new Layers(installation.firstHostId());
  }

  /** With the standard limits. */
  public ImageStore(Installation installation) {
    this(installation, new Settings(Map.of()));
  }

  /** Names the images that must not be deleted, whatever a caller believes. */
  public void keep(Predicate<ImageDigest> needed) {
    this.needed = needed;
  }

  /** Clears away what an earlier worker left half made or half deleted. */
  public void recover() throws IOException {
    Folders.delete(shelf.drafts());
  }

  @Override
  public List<Image> list() {
    return onDisk(tags::all).stream()
        .map(Tag::image)
        .sorted(Comparator.comparing(Image::name))
        .toList();
  }

  @Override
  public List<AbsentImage> absent() {
    return preparations.absent();
  }

  @Override
  public void prepare(String name) {
    BuiltIn.named(name).ifPresent(preparations::begin);
  }

  /**
   * Begins to prepare an image, and to renew those whose recipes have changed, which serve
   * meanwhile. Runs {@code then} once that image is here, or at once if Cubby does not build it.
   */
  public void prepareAll(String name, Runnable then) {
    List<String> present = list().stream().map(Image::name).toList();
    present.forEach(this::prepare);
    BuiltIn.named(name)
        .filter(_ -> !present.contains(name))
        .ifPresentOrElse(image -> preparations.begin(image, then), then);
  }

  @Override
  public List<StoredImage> stored() {
    return onDisk(shelf::all);
  }

  @Override
  public StoredImage add(Blueprint blueprint, InputStream stream) throws IOException {
    if (blueprint.layers().isEmpty()) {
      throw CubbyException.invalid("The image has no layer.", "Use one that has files.");
    }
    try (Draft draft = draft(0)) {
      int number = 0;
      for (Blueprint.Layer layer : blueprint.layers()) {
        String title = "Layer %d of %d".formatted(++number, blueprint.layers().size());
        draft.apply(
            title,
            BoundedInputStream.builder().setInputStream(stream).setMaxCount(layer.bytes()).get(),
            layer.plainDigest());
      }
      // The sender may yet find a fault, and then it cuts the stream short instead of ending it.
      stream.transferTo(OutputStream.nullOutputStream());
      return shelf.put(draft, blueprint, null);
    }
  }

  /**
   * Unpacks an image of one layer and gives it a name in every project, in place of any image that
   * had it.
   *
   * @param layerTar plain, gzip or zstd
   * @param user empty for root
   * @param directory empty for {@code /workspace}
   * @throws CubbyException {@code INVALID} for a bad name or a layer that cannot be unpacked, which
   *     leaves nothing behind
   */
  public Image add(
      String name, Path layerTar, Map<String, String> env, String user, String directory) {
    return add(name, layerTar, env, user, directory, "");
  }

  Image add(
      String name,
      Path layerTar,
      Map<String, String> env,
      String user,
      String directory,
      String recipe) {
    Tags.check(name);
    if (Files.notExists(layerTar)) {
      throw CubbyException.invalid(layerTar + " does not exist.", "Name a layer that does.");
    }
    return onDisk(() -> {
      try (Draft draft = draft(0);
          InputStream tar = Files.newInputStream(layerTar)) {
        Blueprint.Layer layer = draft.apply(layerTar.toString(), tar);
        Blueprint blueprint =
            new Blueprint(List.of(layer), Map.copyOf(env), user, directory, List.of());
        shelf.put(draft, blueprint, null);
        return tag(blueprint.named(name), recipe);
      }
    });
  }

  /** Likewise, with the layer over another image's files. */
  Image addOver(Image base, String name, Path layerTar, Map<String, String> env, String recipe) {
    return onDisk(() -> {
      try (InputStream tar = Files.newInputStream(layerTar)) {
        return tag(shelf.label(derive(base.digest(), env, tar)).blueprint().named(name), recipe);
      }
    });
  }

  private Image tag(Image image, String recipe) throws IOException {
    tags.put(new Tag(image, recipe), shelf.drafts().resolve(Ids.randomText(12)));
    return image;
  }

  @Override
  public ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer)
      throws IOException {
    try (Closeable _ = shelf.borrow(base);
        Draft draft = draft(shelf.label(base).bytes())) {
      Blueprint below = shelf.label(base).blueprint();
      draft.link(rootfs(base));
      List<Blueprint.Layer> all = new ArrayList<>(below.layers());
      all.add(draft.apply("The new layer", layer));
      return shelf
          .put(draft, new Blueprint(all, env, below.user(), below.directory(), List.of()), base)
          .digest();
    }
  }

  @Override
  public List<String> pack(ImageDigest image, OutputStream layer) throws IOException {
    try (Closeable _ = shelf.borrow(image)) {
      return layers.pack(rootfs(image), layer);
    }
  }

  @Override
  public void delete(ImageDigest image, Instant addedAt) {
    if (list().stream().noneMatch(named -> named.digest().equals(image)) && !needed.test(image)) {
      try {
        shelf.remove(image, addedAt);
      } catch (IOException e) {
        throw unusable(e);
      }
    }
  }

  /**
   * The image's root file system, which must never be written.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is no such image; likewise the next two
   */
  public Path rootfs(ImageDigest digest) {
    return shelf.folder(digest).resolve(Draft.ROOT);
  }

  /** The image's USER; empty for root. */
  public String user(ImageDigest digest) {
    return shelf.label(digest).blueprint().user();
  }

  /** A path beside the image, for something that is made for it and must go with it. */
  public Path annex(ImageDigest digest) {
    return shelf.folder(digest).resolve("annex");
  }

  public Catalog catalog() throws IOException {
    List<Tag> named = tags.all();
    List<ImageDigest> here = shelf.all().stream().map(StoredImage::digest).toList();
    List<Kept> images = new ArrayList<>();
    for (ImageDigest digest : here) {
      Shelf.Label label = shelf.label(digest);
      images.add(
          new Kept(
              digest,
              label.blueprint(),
              label.base() != null && here.contains(label.base()) ? label.base() : null));
    }
    images.sort(Comparator.comparingInt(image -> image.blueprint().layers().size()));
    return new Catalog(images, named);
  }

  /** Puts back an image from its files, or from their changes over its base. */
  public void restore(Kept image, InputStream layer) throws IOException {
    try (Draft draft = draft(0)) {
      if (image.base() != null) {
        draft.link(rootfs(image.base()));
      }
      draft.apply("The image " + image.digest(), layer);
      shelf.put(draft, image.blueprint(), image.base());
    }
  }

  public void restoreTags(Catalog catalog) throws IOException {
    for (Tag tag : catalog.tags()) {
      tag(tag.image(), tag.recipe());
    }
  }

  /** The image of that name, if that recipe built it. */
  Optional<Image> builtFrom(String name, String recipe) {
    return onDisk(tags::all).stream()
        .filter(tag -> tag.image().name().equals(name) && tag.recipe().equals(recipe))
        .map(Tag::image)
        .findFirst();
  }

  private Draft draft(long linkedBytes) throws IOException {
    return new Draft(shelf.drafts(), layers, settings, linkedBytes);
  }

  private <T> T onDisk(IOSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException | JacksonException e) {
      throw unusable(e);
    }
  }

  private CubbyException unusable(Exception cause) {
    return new CubbyException(
        ErrorCode.INTERNAL,
        "The images in %s could not be read or written: %s.".formatted(folder, cause),
        "Check that its file system has room and can be written.",
        cause);
  }
}
