package dev.cubby.worker.image;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Json;
import dev.cubby.worker.layer.Layers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.core.JacksonException;

/**
 * One installation's unpacked images. All its state is on disk and appears by rename, so any number
 * of threads and processes can share it, and none sees half an image.
 */
public final class ImageStore implements Images {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.:/@-]{0,254}");

  /** What an image's digest is the hash of. */
  private record Manifest(
      List<String> layers, Map<String, String> env, String user, String directory) {}

  /** What a name stands for; the recipe is empty unless Cubby built the image. */
  private record Tag(Image image, String recipe) {}

  private final Path folder;
  private final Path tags;
  private final Layers layers;

  public ImageStore(Installation installation) {
    folder = installation.workerData().resolve("images");
    tags = folder.resolve("tags");
    layers = new Layers(installation.firstHostId());
  }

  @Override
  public List<Image> list() {
    return tags().stream().map(Tag::image).sorted(Comparator.comparing(Image::name)).toList();
  }

  @Override
  public ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer) {
    throw new UnsupportedOperationException();
  }

  /**
   * The image's root file system, which must never be written. It stays when the image's name goes
   * to another, since disks pin it.
   *
   * @throws CubbyException {@code NOT_FOUND} if no such image was added
   */
  public Path rootfs(ImageDigest digest) {
    Path rootfs = folder.resolve(digest.hex()).resolve("rootfs");
    if (!Files.isDirectory(rootfs)) {
      throw CubbyException.notFound(
          "This machine has no image %s.".formatted(digest), "Start from an image that it has.");
    }
    return rootfs;
  }

  /**
   * Unpacks an image of one layer and gives it a name, in place of any image that had it. The same
   * content always gets the same digest, and is kept once.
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
    if (!NAME.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name an image.".formatted(Texts.abbreviate(name, 80)),
          "Use up to 255 letters, digits and ._-:/@, starting with a letter or digit.");
    }
    try (Workbench bench = Workbench.take(prepare(), () -> {})) {
      Path draft = Files.createDirectory(bench.folder().resolve("image"));
      String layer = unpack(layerTar, draft.resolve("rootfs"));
      String manifest =
          Json.MAPPER.writeValueAsString(
              new Manifest(List.of(layer), new TreeMap<>(env), user, directory));
      ImageDigest digest = new ImageDigest("sha256:" + DigestUtils.sha256Hex(manifest));
      if (!Files.exists(folder.resolve(digest.hex()))) {
        writeDurably(draft.resolve("manifest.json"), manifest);
        Files.move(draft, folder.resolve(digest.hex()), StandardCopyOption.ATOMIC_MOVE);
      }
      Image image = new Image(name, digest, Map.copyOf(env), user, directory);
      Path tag = bench.folder().resolve("tag");
      writeDurably(tag, Json.MAPPER.writeValueAsString(new Tag(image, recipe)));
      Files.move(
          tag, tags.resolve(DigestUtils.sha256Hex(name) + ".json"), StandardCopyOption.ATOMIC_MOVE);
      return image;
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** The image of that name, if that recipe built it. */
  Optional<Image> builtFrom(String name, String recipe) {
    return tags().stream()
        .filter(tag -> tag.image().name().equals(name) && tag.recipe().equals(recipe))
        .map(Tag::image)
        .findFirst();
  }

  /** Returns the layer's digest. */
  private String unpack(Path layerTar, Path root) {
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (InputStream layer = new DigestInputStream(Files.newInputStream(layerTar), digest)) {
      layers.unpack(layer, root);
      return "sha256:" + HexFormat.of().formatHex(digest.digest());
    } catch (IOException e) {
      String reason = e instanceof NoSuchFileException ? "it does not exist" : e.getMessage();
      throw new CubbyException(
          ErrorCode.INVALID,
          "%s could not be unpacked: %s.".formatted(layerTar, reason),
          "Check that it is a whole tar archive (plain, gzip or zstd) and that %s has room."
              .formatted(folder),
          e);
    }
  }

  private Path prepare() throws IOException {
    Files.createDirectories(tags);
    // Images hold setuid programs and folders that anyone can write.
    return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
  }

  private List<Tag> tags() {
    try (Stream<Path> files = Files.list(tags)) {
      return files.map(file -> Json.MAPPER.readValue(file, Tag.class)).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException | JacksonException e) {
      throw unusable(e);
    }
  }

  private static void writeDurably(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
  }

  private CubbyException unusable(Exception cause) {
    return new CubbyException(
        ErrorCode.INTERNAL,
        "The images in %s could not be read or written: %s.".formatted(folder, cause),
        "Check that its file system has room and can be written.",
        cause);
  }
}
