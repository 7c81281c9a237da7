package dev.cubby.kubernetes.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.oci.Owner;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarWriter;
import dev.cubby.kubernetes.layer.Edits;
import dev.cubby.kubernetes.layer.FileTree;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes the layer with what every sandbox's root has, whatever its image. */
final class Fittings implements Edits {
  private static final List<String> FOLDERS = List.of("dev", "etc", "proc", "run", "sys");

  private final Edits tree;
  private final Map<String, String> tables;

  /** Passes a layer's edits on, and notes the tables of users that it has in {@code tables}. */
  Fittings(Edits tree, Map<String, String> tables) {
    this.tree = tree;
    this.tables = tables;
  }

  @Override
  public void put(TarEntry entry, int ordinal, InputStream content) throws IOException {
    if (entry.path().matches("etc/(passwd|group)") && entry.size() <= Owner.MAX_TABLE_BYTES) {
      byte[] bytes = content.readAllBytes();
      tables.put(entry.path(), new String(bytes, UTF_8));
      tree.put(entry, ordinal, new ByteArrayInputStream(bytes));
    } else {
      tree.put(entry, ordinal, content);
    }
  }

  @Override
  public void delete(String path) throws IOException {
    tree.delete(path);
  }

  @Override
  public void empty(String folder) throws IOException {
    tree.empty(folder);
  }

  /** The plain archive for an image with these files, tables and user. */
  static byte[] layer(FileTree image, Map<String, String> tables, String user) throws IOException {
    Owner owner =
        Owner.of(user, tables.getOrDefault("etc/passwd", ""), tables.getOrDefault("etc/group", ""));
    List<TarEntry> entries = new ArrayList<>();
    FOLDERS.forEach(name -> entries.add(entry(TarEntry.FOLDER, name, "", Owner.ROOT)));
    entries.add(entry(TarEntry.FOLDER, "workspace", "", owner));
    entries.add(entry(TarEntry.SYMBOLIC_LINK, "work", "workspace", Owner.ROOT));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TarWriter tar = new TarWriter(bytes);
    for (TarEntry entry : entries) {
      if (!image.nodes().containsKey(entry.path())) {
        tar.begin(entry);
      }
    }
    tar.finish();
    return bytes.toByteArray();
  }

  private static TarEntry entry(char type, String path, String target, Owner owner) {
    return new TarEntry(
        type, path, target, 0755, owner.uid(), owner.gid(), Instant.EPOCH, Map.of(), 0, List.of());
  }
}
