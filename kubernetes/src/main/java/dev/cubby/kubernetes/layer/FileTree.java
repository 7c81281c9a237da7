package dev.cubby.kubernetes.layer;

import dev.cubby.core.tar.LayerException;
import dev.cubby.core.tar.TarEntry;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The paths that some layers make, in memory and without their content. For one writer. */
public final class FileTree {
  private static final int FORMAT = 1;
  private static final int MAX_EMPTIED = 50_000;

  /** What a path costs besides its own length. */
  private static final int NODE_BYTES = 200;

  /** A comparison holds three trees, and two may run at once. */
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 10;

  private final NavigableMap<String, Node> nodes;
  private long heapBytes;

  public FileTree() {
    this.nodes = new TreeMap<>(RawPaths.ORDER);
    nodes.put("", Node.IMPLIED);
  }

  public FileTree(FileTree other) {
    this.nodes = new TreeMap<>(other.nodes);
    this.heapBytes = other.heapBytes;
  }

  public NavigableMap<String, Node> nodes() {
    return Collections.unmodifiableNavigableMap(nodes);
  }

  /** The first path after this one that is not below it. */
  public @Nullable String beyond(String path) {
    return nodes.ceilingKey(RawPaths.beyond(path));
  }

  public long fileBytes() {
    return nodes.values().stream().mapToLong(Node::size).sum();
  }

  /** The edits of the layer with this number, which is above all earlier ones. */
  public Edits layer(int number) {
    Set<String> emptied = new HashSet<>();
    return new Edits() {
      @Override
      public void put(TarEntry entry, int ordinal, InputStream content) throws IOException {
        Node node =
            entry.type() == TarEntry.HARD_LINK
                ? nodes.get(entry.target())
                : Node.of(entry, new Node.Origin(number, ordinal), content);
        if (node == null || (entry.type() == TarEntry.HARD_LINK && node.isFolder())) {
          throw LayerException.invalid(
              "%s links to no file".formatted(LayerException.quote(entry.path())));
        }
        add(entry.path(), node);
      }

      @Override
      public void delete(String path) {
        below(path).clear();
        nodes.remove(path);
      }

      @Override
      public void empty(String folder) throws IOException {
        if (!emptied.add(folder)) {
          return;
        }
        if (emptied.size() > MAX_EMPTIED) {
          throw LayerException.tooLarge("it empties more than %d folders".formatted(MAX_EMPTIED));
        }
        below(folder).values().removeIf(node -> node.origin().layer() < number);
        for (String kept : List.copyOf(below(folder).keySet())) {
          implyFolders(kept);
        }
      }
    };
  }

  public void writeTo(OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
    out.writeInt(FORMAT);
    out.writeInt(nodes.size());
    for (Map.Entry<String, Node> each : nodes.entrySet()) {
      out.writeUTF(each.getKey());
      each.getValue().writeTo(out);
    }
    out.flush();
  }

  public static FileTree readFrom(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
    if (in.readInt() != FORMAT) {
      throw new IOException("A later Cubby has written this image's list of files");
    }
    FileTree tree = new FileTree();
    for (int left = in.readInt(); left > 0; left--) {
      tree.charge(in.readUTF(), Node.readFrom(in));
    }
    return tree;
  }

  private void add(String path, Node node) throws LayerException {
    if (!node.isFolder()) {
      below(path).clear();
    }
    charge(path, node);
    implyFolders(path);
  }

  private void implyFolders(String path) throws LayerException {
    for (String folder = RawPaths.folderOf(path);
        !isFolder(folder);
        folder = RawPaths.folderOf(folder)) {
      charge(folder, Node.IMPLIED);
    }
  }

  private boolean isFolder(String path) {
    Node node = nodes.get(path);
    return node != null && node.isFolder();
  }

  private void charge(String path, Node node) throws LayerException {
    if (nodes.put(path, node) == null && (heapBytes += NODE_BYTES + path.length()) > MAX_BYTES) {
      throw LayerException.tooLarge(
          "it has more files than the server's memory can list, which is about %,d"
              .formatted(nodes.size()));
    }
  }

  private NavigableMap<String, Node> below(String path) {
    return nodes.subMap(path, false, RawPaths.beyond(path), false);
  }
}
