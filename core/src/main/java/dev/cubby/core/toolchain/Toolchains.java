package dev.cubby.core.toolchain;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.sandbox.ImageSource;
import java.util.Optional;
import java.util.function.Consumer;

/** Adds toolchains to a project's images. */
public final class Toolchains implements ImageSource {
  private final ProjectImages images;

  public Toolchains(ProjectImages images) {
    this.images = images;
  }

  @Override
  public Optional<Image> atHand(ProjectId project, Wish wish) {
    return images.atHand(project, wish.name());
  }

  @Override
  public Image obtain(ProjectId project, Wish wish, Consumer<String> progress) {
    return images.obtain(project, wish.name(), progress);
  }
}
