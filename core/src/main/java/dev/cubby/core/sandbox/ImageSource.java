package dev.cubby.core.sandbox;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds, pulls or builds the image that a start asks for. */
public interface ImageSource {
  /** An image's name as the caller typed it, and the toolchains to add to it. */
  record Wish(String name, List<String> toolchains) {}

  /**
   * Answers quickly: empty if the image must first be pulled or built.
   *
   * @throws CubbyException if that cannot succeed, as with an unknown toolchain
   */
  Optional<Image> atHand(ProjectId project, Wish wish);

  /**
   * Pulls and builds what is missing, and ends within a limit of its own. Many sandboxes may ask
   * for the same at once, and ask again after a restart.
   *
   * @param progress takes a sentence for the sandbox's status, at most every second or so
   */
  Image obtain(ProjectId project, Wish wish, Consumer<String> progress);
}
