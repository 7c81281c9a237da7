package dev.cubby.kubernetes.image;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.PackedImage;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.store.Store;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarWriter;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.kubernetes.layer.Node;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.input.BoundedInputStream;

/** The images of a cluster. Its nodes get them from the {@link Registry}. */
public final class ClusterImages implements Images {
  private static final String GUEST = "/dev/cubby/guest/cubby-guest";

  private final ImageShelf shelf;
  private final Layers layers;
  private final BuiltIns builtIns;

  /** {@code folder} holds the images that come with Cubby, as {@link PackedImage} says. */
  public ClusterImages(Store store, ImageShelf shelf, Layers layers, Path folder)
      throws IOException {
    this.shelf = shelf;
    this.layers = layers;
    this.builtIns = new BuiltIns(store, this, folder);
  }

  @Override
  public List<Image> list() {
    return builtIns.present();
  }

  @Override
  public List<AbsentImage> absent() {
    return builtIns.absent();
  }

  /** {@link #storeBuiltIns} is at it already. */
  @Override
  public void prepare(String name) {}

  /** Stores those of this server's built-in images that are missing or have changed. */
  public void storeBuiltIns() {
    builtIns.store();
  }

  @Override
  public List<StoredImage> stored() {
    return shelf.all();
  }

  @Override
  public StoredImage add(Blueprint blueprint, InputStream stream) throws IOException {
    if (blueprint.layers().isEmpty()) {
      throw CubbyException.invalid("The image has no layer.", "Use one that has files.");
    }
    ImageShelf.Draft draft = shelf.draft();
    int number = 0;
    for (Blueprint.Layer layer : blueprint.layers()) {
      String title = "Layer %d of %d".formatted(++number, blueprint.layers().size());
      InputStream part =
          BoundedInputStream.builder().setInputStream(stream).setMaxCount(layer.bytes()).get();
      if (!draft.apply(title, part).plainDigest().equals(layer.plainDigest())) {
        throw CubbyException.invalid(
            title + " does not have the digest that its image gives. Nothing was kept.",
            "Check that the image is whole, and get it again.");
      }
    }
    // The sender may yet find a fault, and then it cuts the stream short instead of ending it.
    stream.transferTo(OutputStream.nullOutputStream());
    draft.fit(blueprint.user());
    return draft.keep(blueprint, false);
  }

  /** Makes an image of one layer, run by root. */
  ImageDigest add(InputStream layer, Map<String, String> env, boolean pinned) throws IOException {
    ImageShelf.Draft draft = shelf.draft();
    Blueprint.Layer only = plain(draft.apply("The layer", layer));
    draft.fit("");
    return draft.keep(new Blueprint(List.of(only), env, "", "", List.of()), pinned).digest();
  }

  /** The image that holds nothing but this server's guest, as {@code /guest}. */
  public ImageDigest addGuest() throws IOException {
    byte[] binary;
    try (InputStream resource = requireNonNull(getClass().getResourceAsStream(GUEST))) {
      binary = resource.readAllBytes();
    }
    ByteArrayOutputStream layer = new ByteArrayOutputStream();
    TarWriter tar = new TarWriter(layer);
    tar.begin(TarEntry.file("guest", 0755, binary.length));
    tar.write(binary, binary.length);
    tar.finish();
    return add(new ByteArrayInputStream(layer.toByteArray()), Map.of(), true);
  }

  @Override
  public ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer)
      throws IOException {
    Blueprint below = shelf.get(base).blueprint();
    ImageShelf.Draft draft = shelf.draftOver(base);
    List<Blueprint.Layer> all = new ArrayList<>(below.layers());
    all.add(plain(draft.apply("The new layer", layer)));
    return draft
        .keep(new Blueprint(all, env, below.user(), below.directory(), List.of()), false)
        .digest();
  }

  /** Each entry that nothing above hides is written once, with its other names as links. */
  @Override
  public List<String> pack(ImageDigest image, OutputStream layer) throws IOException {
    Map<Node.Origin, List<String>> names = new HashMap<>();
    shelf
        .tree(image)
        .nodes()
        .forEach((path, node) ->
            names.computeIfAbsent(node.origin(), _ -> new ArrayList<>(1)).add(path));
    TarWriter tar = new TarWriter(layer);
    List<Layer> parts = shelf.get(image).layers();
    for (int at = 0; at < parts.size(); at++) {
      int number = at;
      if (parts.get(at).plainBytes() > 0) {
        try (InputStream archive = layers.open(parts.get(at))) {
          Edits.read(
              archive,
              (entry, ordinal, content) ->
                  write(
                      tar,
                      entry,
                      names.getOrDefault(new Node.Origin(number, ordinal), List.of()),
                      content));
        }
      }
    }
    tar.finish();
    return List.of();
  }

  @Override
  public void delete(ImageDigest image, Instant addedAt) {
    shelf.delete(image, addedAt);
  }

  private static void write(TarWriter tar, TarEntry entry, List<String> names, InputStream content)
      throws IOException {
    if (!names.isEmpty()) {
      String first = names.getFirst();
      tar.begin(entry.at(first.isEmpty() ? "./" : first));
      tar.copy(content);
      for (String other : names.subList(1, names.size())) {
        tar.begin(entry.at(other).linkedTo(first));
      }
    }
  }

  private static Blueprint.Layer plain(Layer layer) {
    return new Blueprint.Layer(layer.plainBytes(), layer.plainDigest());
  }
}
