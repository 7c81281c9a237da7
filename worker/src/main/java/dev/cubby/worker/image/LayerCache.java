package dev.cubby.worker.image;

import dev.cubby.core.mirror.Mirrors;
import dev.cubby.worker.linux.UserNamespace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** This machine's cache of built layers, which its installations share. */
final class LayerCache {
  private static final Path CACHE = Path.of("/var/cache/cubby/images");

  private LayerCache() {}

  /** The recipe's layer, which is built unless this machine has it. */
  static Path layer(Recipe recipe, Consumer<String> progress) {
    Mirrors mirrors =
        Mirrors.discover(Path.of("/"), Path.of(System.getProperty("user.home")), System.getenv());
    return new ImageBuilder(folder(recipe), mirrors, progress).layer(recipe);
  }

  /** Where that is, or will be. */
  static Path place(Recipe recipe) {
    return folder(recipe).resolve(recipe.layer());
  }

  /** Without root, the machine's cache serves only if it has the layer already. */
  private static Path folder(Recipe recipe) {
    return Files.isWritable(CACHE)
            || !UserNamespace.isNested()
            || Files.isReadable(CACHE.resolve(recipe.layer()))
        ? CACHE
        : Path.of(System.getProperty("user.home"), ".cache/cubby/images");
  }
}
