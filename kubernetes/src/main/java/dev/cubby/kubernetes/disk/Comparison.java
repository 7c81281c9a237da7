package dev.cubby.kubernetes.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Changes.Change;
import dev.cubby.core.runtime.Changes.Kind;
import dev.cubby.core.runtime.Shortlist;
import dev.cubby.kubernetes.image.ImageShelf;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.FileTree;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.kubernetes.layer.Node;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares two layers over one image. It reads both whole, and once more if text is wanted. */
final class Comparison {
  private static final int MAX_TEXT_BYTES = 4 << 20;

  private final Layers layers;
  private final List<Layer> imageLayers;
  private final Side before;
  private final Side after;

  /** The files whose text is wanted, by layer and entry; empty until it is read. */
  private final Map<Layer, Map<Integer, byte[]>> texts = new HashMap<>();

  private final Set<String> withText = new HashSet<>();
  private long room;
  private boolean textLeftOut;
  private long supersededBytes;

  private record Side(FileTree tree, @Nullable Layer layer) {
    @Nullable Node at(String path) {
      return tree.nodes().get(path);
    }
  }

  Comparison(Layers layers, ImageShelf images, Saved earlier, Saved later) throws IOException {
    this.layers = layers;
    this.imageLayers = images.get(later.image()).layers();
    FileTree image = images.tree(later.image());
    this.before = side(image, earlier);
    this.after = side(image, later);
  }

  Changes run(int maxPaths, int maxTextBytes) throws IOException {
    Shortlist changes = new Shortlist(maxPaths);
    for (String path = ""; path != null; ) {
      Node was = requireNonNull(before.at(path));
      Node is = after.at(path);
      boolean gone = is == null || is.isFolder() != was.isFolder();
      if (gone || !was.isSameAs(requireNonNull(is))) {
        changes.add(gone ? Kind.DELETED : Kind.MODIFIED, path, was.isFolder());
      }
      path = gone ? before.tree().beyond(path) : before.tree().nodes().higherKey(path);
    }
    after
        .tree()
        .nodes()
        .forEach((path, is) -> {
          Node was = before.at(path);
          if (was == null || was.isFolder() != is.isFolder()) {
            changes.add(Kind.ADDED, path, is.isFolder());
          }
        });
    before
        .tree()
        .nodes()
        .forEach((path, was) -> {
          Node is = after.at(path);
          if (was.origin().layer() == imageLayers.size() && (is == null || !is.isSameAs(was))) {
            supersededBytes += was.size();
          }
        });
    room = Math.min(maxTextBytes, MAX_TEXT_BYTES);
    if (room > 0) {
      var _ = changes.listed(this::chooseText);
      readTexts();
    }
    return new Changes(
        changes.listed(this::describe),
        changes.count(Kind.ADDED),
        changes.count(Kind.MODIFIED),
        changes.count(Kind.DELETED),
        supersededBytes,
        textLeftOut);
  }

  private Side side(FileTree image, Saved saved) throws IOException {
    if (saved.layer() == null || saved.bytes() == 0) {
      return new Side(image, null);
    }
    FileTree tree = new FileTree(image);
    try (InputStream archive = layers.open(saved.layer())) {
      Edits.read(archive, tree.layer(imageLayers.size()));
    }
    return new Side(tree, saved.layer());
  }

  private Change chooseText(Kind kind, String path, String shown) {
    List<Side> sides =
        switch (kind) {
          case ADDED -> List.of(after);
          case DELETED -> List.of(before);
          case MODIFIED -> List.of(before, after);
        };
    List<Node> nodes = sides.stream().map(side -> requireNonNull(side.at(path))).toList();
    long bytes = nodes.stream().mapToLong(Node::size).sum();
    if (nodes.stream().allMatch(Node::text)) {
      textLeftOut |= bytes > room;
      if (bytes <= room) {
        room -= bytes;
        withText.add(path);
        sides.forEach(side -> textsOf(side, path).put(origin(side, path).ordinal(), new byte[0]));
      }
    }
    return new Change(kind, shown, null, null);
  }

  private void readTexts() throws IOException {
    for (Map.Entry<Layer, Map<Integer, byte[]>> wanted : texts.entrySet()) {
      try (InputStream archive = layers.open(wanted.getKey())) {
        Edits.read(
            archive,
            (_, ordinal, content) -> {
              if (wanted.getValue().containsKey(ordinal)) {
                wanted.getValue().put(ordinal, content.readAllBytes());
              }
            });
      }
    }
  }

  private Change describe(Kind kind, String path, String shown) {
    if (withText.contains(path)) {
      String was = kind == Kind.ADDED ? "" : text(before, path);
      String is = kind == Kind.DELETED ? "" : text(after, path);
      if (was != null && is != null) {
        return new Change(kind, shown, was, is);
      }
    }
    return new Change(kind, shown, null, null);
  }

  private @Nullable String text(Side side, String path) {
    byte[] bytes = requireNonNull(textsOf(side, path).get(origin(side, path).ordinal()));
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.contains("\0") ? null : text;
    } catch (CharacterCodingException binary) {
      return null;
    }
  }

  private Map<Integer, byte[]> textsOf(Side side, String path) {
    int number = origin(side, path).layer();
    Layer layer =
        number < imageLayers.size() ? imageLayers.get(number) : requireNonNull(side.layer());
    return texts.computeIfAbsent(layer, _ -> new HashMap<>());
  }

  private static Node.Origin origin(Side side, String path) {
    return requireNonNull(side.at(path)).origin();
  }
}
