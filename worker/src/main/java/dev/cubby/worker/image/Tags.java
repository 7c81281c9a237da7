package dev.cubby.worker.image;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.image.ImageStore.Tag;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** The names of the images that come with Cubby, one file each. */
final class Tags {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.:/@-]{0,254}");

  private final Path folder;

  Tags(Path folder) {
    this.folder = folder;
  }

  static void check(String name) {
    if (!NAME.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name an image.".formatted(Texts.abbreviate(name, 80)),
          "Use up to 255 letters, digits and ._-:/@, starting with a letter or digit.");
    }
  }

  List<Tag> all() throws IOException {
    return Folders.names(folder).stream()
        .map(file -> Json.MAPPER.readValue(folder.resolve(file), Tag.class))
        .toList();
  }

  /** Replaces any tag of that name. {@code draft} is a free path on the same file system. */
  void put(Tag tag, Path draft) throws IOException {
    Files.write(
        draft,
        Json.MAPPER.writeValueAsBytes(tag),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.SYNC);
    Files.move(
        draft,
        Files.createDirectories(folder)
            .resolve(DigestUtils.sha256Hex(tag.image().name()) + ".json"),
        StandardCopyOption.ATOMIC_MOVE);
  }
}
