package dev.cubby.kubernetes.image;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.PackedImage;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the images that the server's container carries into the blob store, once for all servers.
 */
final class BuiltIns {
  private static final Logger LOG = LoggerFactory.getLogger(BuiltIns.class);

  private final Store store;
  private final ClusterImages images;
  private final Path folder;
  private final List<PackedImage> packed;
  private volatile @Nullable Problem failure;
  private boolean done;

  BuiltIns(Store store, ClusterImages images, Path folder) throws IOException {
    this.store = store;
    this.images = images;
    this.folder = folder;
    this.packed =
        List.of(
            Json.MAPPER.readValue(
                Files.readAllBytes(folder.resolve(PackedImage.LIST)), PackedImage[].class));
  }

  List<Image> present() {
    return store.read(db ->
        db.select("SELECT image FROM built_in_images ORDER BY name")
            .list(row -> row.json("image", Image.class)));
  }

  List<AbsentImage> absent() {
    Set<String> present = present().stream().map(Image::name).collect(Collectors.toSet());
    Problem last = failure;
    return packed.stream()
        .filter(image -> !present.contains(image.name()))
        .map(image ->
            new AbsentImage(image.name(), last == null ? "Copying it to the bucket." : null, last))
        .toList();
  }

  /** For one thread. Only until it has succeeded, or it would undo a newer server's work. */
  void store() {
    if (done) {
      return;
    }
    try (Locks.Held _ = store.locks().take("built-in images")) {
      for (PackedImage image : packed) {
        if (!store.read(db -> isStored(db, image))) {
          add(image);
        }
      }
      failure = null;
      done = true;
    } catch (IOException e) {
      fail(Layers.unreadable(e));
    } catch (CubbyException e) {
      fail(e);
    }
  }

  private void fail(CubbyException cause) {
    LOG.warn("The built-in images could not be stored: {}", cause.getMessage());
    failure = cause.problem();
  }

  private void add(PackedImage packedImage) throws IOException {
    LOG.info("Storing the {} image", packedImage.name());
    Optional<Image> base =
        present().stream().filter(other -> other.name().equals(packedImage.base())).findFirst();
    try (InputStream layer = Files.newInputStream(folder.resolve(packedImage.layer()))) {
      ImageDigest digest =
          packedImage.base() == null
              ? images.add(layer, packedImage.env(), false)
              : images.derive(base.orElseThrow().digest(), packedImage.env(), layer);
      Image image = new Image(packedImage.name(), digest, packedImage.env(), "", "");
      store.change(db ->
          db.execute(
              """
              INSERT INTO built_in_images VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE
              SET recipe = excluded.recipe, image_digest = excluded.image_digest, image = excluded.image
              """,
              image.name(),
              packedImage.recipe(),
              digest,
              Json.MAPPER.writeValueAsString(image)));
    }
  }

  private static boolean isStored(Sql db, PackedImage image) {
    return db.select(
            "SELECT COUNT(*) > 0 FROM built_in_images WHERE name = ? AND recipe = ?",
            image.name(),
            image.recipe())
        .one(Row::asFlag);
  }
}
