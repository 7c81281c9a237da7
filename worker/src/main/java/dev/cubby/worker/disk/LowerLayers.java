package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Owner;
import dev.cubby.core.settings.Installation;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Provides the read-only layers under a disk: its image, and the {@link Fittings} for that. */
final class LowerLayers {
  /** The layers, topmost first. */
  record Stack(List<Path> layers, Fittings fittings) {}

  private final ImageStore images;
  private final Path folder;
  private final int firstHostId;
  private final Map<ImageDigest, Stack> stacks = new HashMap<>();

  LowerLayers(Installation installation, ImageStore images) throws IOException {
    this.images = images;
    this.folder = Folders.ensure(installation.workerData().resolve("fittings"), 0700);
    this.firstHostId = installation.firstHostId();
  }

  synchronized Stack of(ImageDigest image) throws IOException {
    Stack stack = stacks.get(image);
    // The image may have been deleted, and perhaps added again.
    if (stack == null || Files.notExists(stack.layers().getFirst())) {
      stack = prepare(image);
      stacks.put(image, stack);
    }
    return stack;
  }

  private Stack prepare(ImageDigest image) throws IOException {
    Path rootfs = images.rootfs(image);
    Fittings fittings = new Fittings(firstHostId, Owner.of(images.user(image), rootfs));
    Path layer = images.annex(image);
    if (Files.notExists(layer)) {
      Path draft = folder.resolve("draft");
      Folders.delete(draft);
      fittings.makeLayer(Files.createDirectory(draft), rootfs);
      Files.move(draft, layer, ATOMIC_MOVE);
    }
    return new Stack(List.of(layer, rootfs), fittings);
  }
}
