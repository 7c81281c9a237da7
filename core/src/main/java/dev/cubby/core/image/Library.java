package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts images on the machine and gives them names, wherever they come from. */
record Library(Context context, Images images) {
  /** Takes {@code slim:latest} for {@code slim}, as anyone used to Docker will. */
  Optional<Image> builtIn(String typed) {
    return images.list().stream().filter(image -> means(typed, image.name())).findFirst();
  }

  /** One that comes with Cubby, and must first be built. */
  Optional<AbsentImage> absent(String typed) {
    return images.absent().stream().filter(image -> means(typed, image.name())).findFirst();
  }

  /** It may be finished between the two looks, so that it must be absent first. */
  boolean comesWithCubby(String typed) {
    return absent(typed).isPresent() || builtIn(typed).isPresent();
  }

  /** Has an absent image built, and returns once it is there. */
  void awaitBuilt(AbsentImage image, Consumer<String> progress) {
    images.prepare(image.name());
    Optional<AbsentImage> state = absent(image.name());
    while (state.isPresent()) {
      AbsentImage seen = state.get();
      if (seen.failure() != null) {
        throw new CubbyException(seen.failure());
      }
      // With no news, a new worker has taken over.
      seen.news().ifPresentOrElse(progress, () -> images.prepare(image.name()));
      state =
          context
              .hints()
              .await(
                  seen,
                  Duration.ofMinutes(1),
                  () -> absent(image.name()),
                  now -> !now.equals(Optional.of(seen)));
    }
  }

  private static boolean means(String typed, String name) {
    return typed.equalsIgnoreCase(name) || typed.equalsIgnoreCase(name + ":latest");
  }

  /** Refuses a name that the project cannot give, before the work is done. */
  void requireUsable(ProjectId project, Reference name) {
    if (comesWithCubby(name.toString())) {
      throw builtInName(name.toString(), "Choose another name or tag. To use it, just start.");
    }
    context.store().change(db -> requireRoom(db, project, name));
  }

  /**
   * One of these images, if the project has it. That another project has it counts for nothing:
   * anyone can write down a digest, and only reading the layers shows that they have the files.
   */
  Optional<StoredImage> held(ProjectId project, List<ImageDigest> digests) {
    Set<ImageDigest> own =
        new HashSet<>(context.store().read(db -> ImageTable.referenced(db, project)));
    images.list().forEach(image -> own.add(image.digest()));
    return images.stored().stream()
        .filter(image -> digests.contains(image.digest()) && own.contains(image.digest()))
        .findFirst();
  }

  /** Reads the layers only if the project does not have the image. Record the result at once. */
  StoredImage add(ProjectId project, Blueprint blueprint, Supplier<InputStream> layers)
      throws IOException {
    Optional<StoredImage> held = held(project, List.of(blueprint.digest()));
    if (held.isPresent()) {
      return held.get();
    }
    try (InputStream stream = layers.get()) {
      return images.add(blueprint, stream);
    }
  }

  ImageInfo name(
      Sql db,
      ProjectId project,
      Reference name,
      Blueprint blueprint,
      StoredImage stored,
      @Nullable ImageDigest registryDigest) {
    requireRoom(db, project, name);
    return ImageTable.put(
        db,
        project,
        blueprint.named(name.toString()),
        registryDigest,
        stored.bytes(),
        context.now());
  }

  static CubbyException builtInName(String name, String next) {
    return new CubbyException(
        ErrorCode.CONFLICT, "The image %s comes with Cubby, and stays.".formatted(name), next);
  }

  private void requireRoom(Sql db, ProjectId project, Reference name) {
    ImageTable.lock(db, project);
    int most = context.settings().get(Settings.IMAGES);
    if (ImageTable.countOthers(db, project, name.toString()) >= most) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its limit of %s.".formatted(Texts.count(most, "image")),
          "Remove one with cubby image rm. The owner can raise image.max-count.");
    }
  }
}
