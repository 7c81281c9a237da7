package dev.cubby.kubernetes.image;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.LayerStream;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.FileTree;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Stores images as their layers, and finds them again. Fails like {@link Images}. */
public final class ImageShelf {
  private final Store store;
  private final Layers layers;
  private final Settings settings;
  private final InstantSource clock;
  private final Map<ImageDigest, SoftReference<FileTree>> trees = new ConcurrentHashMap<>();

  public ImageShelf(Store store, Layers layers, Settings settings, InstantSource clock) {
    this.store = store;
    this.layers = layers;
    this.settings = settings;
    this.clock = clock;
  }

  /** An image that is being made, layer by layer. */
  final class Draft {
    private final FileTree tree;
    private final List<Layer> made = new ArrayList<>();
    private final Map<String, String> tables = new HashMap<>();
    private final Allowance allowance;
    private final long baseBytes;

    private Draft(FileTree tree, List<Layer> below) {
      this.tree = tree;
      this.made.addAll(below);
      this.baseBytes = tree.fileBytes();
      this.allowance = new Allowance(settings.get(Settings.IMAGE_BYTES) - baseBytes, () -> {});
    }

    /** {@code title} names the layer, which is plain, gzip or zstd, in a refusal. */
    Layer apply(String title, InputStream stream) throws IOException {
      try {
        Layer layer =
            layers.write(tar -> {
              try (LayerStream plain = new LayerStream(stream, allowance, tar)) {
                if (!plain.isEmpty()) {
                  Edits.read(plain, new Fittings(tree.layer(made.size()), tables));
                }
                plain.drain();
              }
              return List.of();
            });
        made.add(layer);
        return layer;
      } catch (LayerException e) {
        throw new CubbyException(
            e.code(),
            "%s was refused: %s. Nothing was kept.".formatted(title, e.getMessage()),
            e.code() == ErrorCode.TOO_LARGE
                ? "Use a smaller image, or ask the owner to raise the limit."
                : "Check that the image is whole, and get it again.",
            e);
      }
    }

    void fit(String user) throws IOException {
      apply("Cubby's own layer", new ByteArrayInputStream(Fittings.layer(tree, tables, user)));
    }

    /** An image that is there already keeps its layers, which nodes may have. */
    StoredImage keep(Blueprint blueprint, boolean pinned) throws IOException {
      Layer listing =
          layers.write(out -> {
            tree.writeTo(out);
            return List.of();
          });
      KeptImage image =
          KeptImage.of(blueprint, made, listing, Math.max(0, tree.fileBytes() - baseBytes));
      return store.write(db -> {
        List<Layer> all = Stream.concat(made.stream(), Stream.of(listing)).toList();
        all.forEach(layer -> Layers.keep(db, layer));
        ImageDigest digest = blueprint.digest();
        if (db.execute(
                "INSERT INTO kept_images VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING",
                digest,
                Json.MAPPER.writeValueAsString(image),
                pinned)
            > 0) {
          all.forEach(layer ->
              db.execute("INSERT INTO kept_image_layers VALUES (?, ?)", digest, layer.blob()));
        }
        return db.select(
                "UPDATE kept_images SET added_at = ? WHERE digest = ? RETURNING *",
                clock.instant(),
                digest)
            .one(ImageShelf::stored);
      });
    }
  }

  Draft draft() {
    return new Draft(new FileTree(), List.of());
  }

  Draft draftOver(ImageDigest base) {
    return new Draft(new FileTree(tree(base)), get(base).layers());
  }

  Optional<KeptImage> find(ImageDigest digest) {
    return store.read(db ->
        db.select("SELECT image FROM kept_images WHERE digest = ?", digest)
            .first(row -> row.json("image", KeptImage.class)));
  }

  public KeptImage get(ImageDigest digest) {
    return find(digest)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no image %s.".formatted(digest), "Pull or load it again."));
  }

  /** Its files, for reading only. One is loaded at a time, so none is held twice. */
  public synchronized FileTree tree(ImageDigest digest) {
    SoftReference<FileTree> cached = trees.get(digest);
    FileTree tree = cached == null ? null : cached.get();
    if (tree == null) {
      try (InputStream listing = layers.open(get(digest).tree())) {
        tree = FileTree.readFrom(listing);
      } catch (IOException e) {
        throw Layers.unreadable(e);
      }
      trees.values().removeIf(other -> other.refersTo(null));
      trees.put(digest, new SoftReference<>(tree));
    }
    return tree;
  }

  List<StoredImage> all() {
    return store.read(
        db -> db.select("SELECT * FROM kept_images WHERE NOT pinned").list(ImageShelf::stored));
  }

  void delete(ImageDigest digest, Instant addedAt) {
    store.change(db ->
        db.execute(
            """
            DELETE FROM kept_images WHERE digest = ? AND added_at = ? AND NOT pinned
            AND NOT EXISTS (SELECT 1 FROM built_in_images WHERE image_digest = digest)
            AND NOT EXISTS (SELECT 1 FROM kept_disks WHERE image_digest = digest)
            AND NOT EXISTS (SELECT 1 FROM kept_snapshots WHERE image_digest = digest)
            AND NOT EXISTS (SELECT 1 FROM pods WHERE image_digest = digest)
            """,
            digest,
            addedAt));
    trees.remove(digest);
  }

  private static StoredImage stored(Row row) {
    KeptImage image = row.json("image", KeptImage.class);
    return new StoredImage(
        new ImageDigest(row.text("digest")),
        image.bytes(),
        row.instant("added_at"),
        image.blueprint().formerDigests());
  }
}
