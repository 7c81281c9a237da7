package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.oci.Archive;
import dev.cubby.core.oci.OciImage;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.oci.Spool;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ImageInfo;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads the images of an archive, one after another. */
record Loader(Context context, ImageHost host, Library library) {
  List<ImageInfo> load(
      ProjectId project, InputStream archive, @Nullable Reference chosen, long announcedBytes)
      throws IOException {
    if (chosen != null) {
      if (chosen.isPinned()) {
        throw CubbyException.invalid(
            "A loaded image cannot be named by a digest, which only a pull can check.",
            "Name it with a tag: cubby image load FILE --name app:v1");
      }
      library.requireUsable(project, chosen);
    }
    Settings settings = context.settings();
    try (Spool spool = host.spool(settings, settings.get(Settings.IMAGE_BYTES))) {
      spool.requireRoom(announcedBytes);
      List<Archive.Item> items = Archive.read(archive, spool);
      if (chosen != null && items.size() > 1) {
        throw CubbyException.invalid(
            "The archive holds %d images, and one name cannot stand for all."
                .formatted(items.size()),
            "Leave the name out, or save one image at a time.");
      }
      for (Archive.Item item : items) {
        names(item, chosen).forEach(name -> library.requireUsable(project, name));
      }
      List<ImageInfo> loaded = new ArrayList<>();
      for (Archive.Item item : items) {
        try {
          loaded.addAll(load(project, item.open(), names(item, chosen)));
        } catch (CubbyException e) {
          throw loaded.isEmpty() ? e : partly(e, item, loaded.size());
        }
      }
      return loaded;
    }
  }

  private List<ImageInfo> load(ProjectId project, OciImage image, List<Reference> names)
      throws IOException {
    Blueprint blueprint = image.blueprint(List.of());
    StoredImage stored = library.add(project, blueprint, image::openLayers);
    return context
        .store()
        .write(db ->
            names.stream()
                .map(name -> library.name(db, project, name, blueprint, stored, null))
                .toList());
  }

  private List<Reference> names(Archive.Item item, @Nullable Reference chosen) {
    if (chosen != null) {
      return List.of(chosen);
    }
    // More than the limit is refused when they are recorded. A digest is only the archive's word.
    List<Reference> names =
        item.names().stream()
            .distinct()
            .map(Reference::of)
            .filter(name -> !name.isPinned())
            .distinct()
            .limit(context.settings().get(Settings.IMAGES) + 1L)
            .toList();
    if (names.isEmpty()) {
      throw CubbyException.invalid(
          "The archive holds an image that has no name, or only a digest for one.",
          "Give it one: cubby image load FILE --name app:v1");
    }
    return names;
  }

  private static CubbyException partly(CubbyException failure, Archive.Item item, int loaded) {
    return new CubbyException(
        failure.code(),
        "%s was not loaded, though the %d before it in the archive were. %s"
            .formatted(Reference.of(item.names().getFirst()), loaded, failure.getMessage()),
        failure.next(),
        failure);
  }
}
