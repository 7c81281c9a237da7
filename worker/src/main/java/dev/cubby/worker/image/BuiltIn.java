package dev.cubby.worker.image;

import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.PackedImage;
import dev.cubby.sdk.internal.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The images that come with Cubby. */
public enum BuiltIn {
  /** Debian 13 with git, Python, Node and a C toolchain. */
  SLIM,
  /** That, with a screen, Chromium, Playwright, ffmpeg and fonts. */
  DEFAULT;

  static Optional<BuiltIn> named(String name) {
    return Stream.of(values()).filter(image -> Json.name(image).equals(name)).findFirst();
  }

  /**
   * Makes sure that the store has the image of the present recipe, silently if it does. It is built
   * once for all of a machine's installations, which takes minutes. Needs root, if only that of a
   * user namespace.
   *
   * @throws CubbyException {@code UNAVAILABLE} if the build fails, with its last words and its log
   */
  public Image ensure(ImageStore store, Consumer<String> progress) {
    Recipe recipe = recipe();
    return store
        .builtFrom(recipe.name(), recipe.id())
        .orElseGet(() -> {
          Image base = this == SLIM ? null : SLIM.ensure(store, progress);
          Path layer = layer(progress);
          progress.accept("Unpacking the %s image.".formatted(recipe.name()));
          Image image =
              base == null
                  ? store.add(recipe.name(), layer, env(), "", "", recipe.id())
                  : store.addOver(base, recipe.name(), layer, env(), recipe.id());
          progress.accept("The %s image is ready.".formatted(recipe.name()));
          return image;
        });
  }

  /** Its own layer, which is built unless this machine has it. */
  Path layer(Consumer<String> progress) {
    return LayerCache.layer(recipe(), progress);
  }

  PackedImage packed() {
    return new PackedImage(
        Json.name(this), recipe().id(), this == SLIM ? null : Json.name(SLIM), env());
  }

  private Recipe recipe() {
    return switch (this) {
      case SLIM ->
          Recipe.load("slim", null, "build-slim.sh", "recipe.sh", "debian-archive-keys.asc");
      case DEFAULT ->
          Recipe.load(
              "default",
              SLIM.recipe(),
              "build-default.sh",
              "recipe.sh",
              "default/browser",
              "default/chromium-flags.sh",
              "default/chromium-policies.json",
              "default/cubby/command.js",
              "default/cubby/index.js",
              "default/cubby/package.json",
              "default/cubby/register.js",
              "default/cubby/resolve.js",
              "default/cubby/start.js",
              "default/cubby/tabs.js",
              "default/link-browsers.cjs",
              "default/package-lock.json",
              "default/package.json",
              "default/screen");
    };
  }

  private Map<String, String> env() {
    Map<String, String> env = new HashMap<>();
    env.put("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    env.put("LANG", "C.UTF-8");
    env.put("DEBIAN_FRONTEND", "noninteractive");
    if (this == DEFAULT) {
      env.put("DISPLAY", ":0");
      env.put(Image.SCREEN, "1");
      env.put("NODE_PATH", "/usr/lib/cubby/node_modules");
      env.put("PLAYWRIGHT_BROWSERS_PATH", "/opt/playwright");
    }
    return Map.copyOf(env);
  }
}
