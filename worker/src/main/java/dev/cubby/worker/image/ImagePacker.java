package dev.cubby.worker.image;

import dev.cubby.core.runtime.PackedImage;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds the images that come with Cubby into a folder, as {@link PackedImage} says. Needs root.
 */
public final class ImagePacker {
  private ImagePacker() {}

  /** Takes the folder, and then the images' names. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    List<String> names = List.of(arguments).subList(1, arguments.length);
    List<PackedImage> packed = new ArrayList<>();
    for (BuiltIn image : BuiltIn.values()) {
      if (names.contains(Json.name(image))) {
        packed.add(image.packed());
        Files.copy(
            image.layer(System.err::println),
            folder.resolve(packed.getLast().layer()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
    Files.write(folder.resolve(PackedImage.LIST), Json.MAPPER.writeValueAsBytes(packed));
  }
}
