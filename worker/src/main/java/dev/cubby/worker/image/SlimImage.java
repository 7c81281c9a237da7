package dev.cubby.worker.image;

import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.runtime.Image;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/** The {@code slim} image: Debian 13 with git, Python, Node and a C toolchain. */
public final class SlimImage {
  public static final String NAME = "slim";

  private static final Path CACHE = Path.of("/var/cache/cubby/images");
  private static final Map<String, String> ENV =
      Map.of(
          "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
          "LANG", "C.UTF-8",
          "DEBIAN_FRONTEND", "noninteractive");

  private SlimImage() {}

  /**
   * Makes sure that the store has the image of the present recipe, silently if it does. It is built
   * once for all of a machine's installations, which takes minutes. Needs root.
   *
   * @throws CubbyException {@code UNAVAILABLE} if the build fails, with its last words and its log
   */
  public static Image ensure(ImageStore store, PrintStream progress) {
    Recipe recipe = Recipe.load(NAME, "build-slim.sh", "debian-archive-keys.asc");
    return store
        .builtFrom(NAME, recipe.id())
        .orElseGet(() -> {
          Mirrors mirrors =
              Mirrors.discover(
                  Path.of("/"), Path.of(System.getProperty("user.home")), System.getenv());
          Path layer = new ImageBuilder(CACHE, mirrors, progress).layer(recipe);
          progress.println("Unpacking the slim image.");
          return store.add(NAME, layer, ENV, "", "", recipe.id());
        });
  }
}
