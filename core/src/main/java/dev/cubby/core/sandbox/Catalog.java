package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Sandbox;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the sizes and image names that callers use into limits and images. */
final class Catalog {
  private static final List<Double> SIZES = List.of(0.5, 1.0, 2.0, 4.0);

  private final Machine machine;
  private final Settings settings;
  private volatile @Nullable Capacity capacity;

  Catalog(Machine machine, Settings settings) {
    this.machine = machine;
    this.settings = settings;
  }

  /** Asked for once, since a machine keeps its size while the server runs. */
  Capacity capacity() {
    Capacity known = capacity;
    if (known == null) {
      known = machine.runtime().capacity();
      capacity = known;
    }
    return known;
  }

  Sandbox.Resources resources(@Nullable Double chosen) {
    double size = requireNonNullElse(chosen, 1.0);
    if (!SIZES.contains(size)) {
      throw CubbyException.invalid("There is no size %s.".formatted(size), "Use 0.5, 1, 2 or 4.");
    }
    int factor = (int) (size * 2);
    return new Sandbox.Resources(
        size,
        Math.min(settings.get(Settings.SIZE_CPUS) * factor, capacity().cpus()),
        Math.min(settings.get(Settings.SIZE_MEMORY) * factor, capacity().memoryBytes()) >> 20,
        settings.get(Settings.DISK) >> 20,
        settings.get(Settings.PROCESSES));
  }

  Image image(@Nullable String chosen) {
    String name =
        requireNonNullElse(Texts.label("image", chosen, 300), settings.get(Settings.IMAGE));
    List<Image> images = machine.images().list();
    return images.stream()
        .filter(image -> image.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no image \"%s\" here.".formatted(name),
                "Use one of: %s. Install what else you need inside the sandbox."
                    .formatted(String.join(", ", images.stream().map(Image::name).toList()))));
  }
}
