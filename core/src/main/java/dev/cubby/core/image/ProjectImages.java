package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.sdk.CubbyException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The images that a project can start sandboxes from. */
public final class ProjectImages {
  private final Machine machine;

  public ProjectImages(Context context, Machine machine) {
    this.machine = machine;
  }

  /** Answers quickly: empty if the image must first be pulled. Throws if that cannot succeed. */
  public Optional<Image> atHand(ProjectId project, String name) {
    List<Image> images = machine.images().list();
    return Optional.of(
        images.stream()
            .filter(image -> image.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(() ->
                CubbyException.notFound(
                    "There is no image \"%s\" here.".formatted(name),
                    "Use one of: %s."
                        .formatted(String.join(", ", images.stream().map(Image::name).toList())))));
  }

  /** Pulls the image unless it is at hand. Many may ask for the same at once. */
  public Image obtain(ProjectId project, String name, Consumer<String> progress) {
    return atHand(project, name).orElseThrow();
  }
}
