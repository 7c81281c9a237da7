package dev.cubby.worker.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import dev.cubby.core.oci.Owner;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.network.SandboxNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What every sandbox's root has, whatever its image: mount points, name files and /workspace. They
 * form a layer over the image, so they stay out of the disk yet can be edited like any other file.
 */
final class Fittings {
  /** Each after its parent. */
  private static final List<String> MOUNT_POINTS =
      List.of("proc", "sys", "dev", "run", "run/cubby");

  private static final Map<String, String> NAME_FILES =
      Map.of(
          "hostname",
          Disk.HOSTNAME + "\n",
          "hosts",
          "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n127.0.1.1 %s\n"
              .formatted(Disk.HOSTNAME),
          "resolv.conf",
          "nameserver %s\n".formatted(SandboxNetwork.NAME_SERVER));

  private final int firstHostId;
  private final Owner workspaceOwner;

  Fittings(int firstHostId, Owner workspaceOwner) {
    this.firstHostId = firstHostId;
    this.workspaceOwner = workspaceOwner;
  }

  /** Fills an empty folder with the layer for one image, whose own /workspace and /work show. */
  void makeLayer(Path layer, Path image) throws IOException {
    restore(layer);
    for (String name : List.of("workspace", "work")) {
      if (Files.exists(image.resolve(name), NOFOLLOW_LINKS)) {
        Files.delete(layer.resolve(name));
      }
    }
  }

  /**
   * Puts back what is missing from a root in which nothing runs. Its content is hostile: each name
   * is looked at before anything is done below it, and no link is followed.
   */
  void restore(Path root) throws IOException {
    for (String name : MOUNT_POINTS) {
      Path point = root.resolve(name);
      if (!Files.isDirectory(point, NOFOLLOW_LINKS)) {
        Files.deleteIfExists(point);
        addFolder(point, Owner.ROOT);
      }
    }
    Path etc = root.resolve("etc");
    addFolder(etc, Owner.ROOT);
    if (Files.isDirectory(etc, NOFOLLOW_LINKS)) {
      for (Map.Entry<String, String> file : NAME_FILES.entrySet()) {
        addFile(etc.resolve(file.getKey()), file.getValue());
      }
    }
    addFolder(root.resolve("workspace"), workspaceOwner);
    Path work = root.resolve("work");
    if (Files.notExists(work, NOFOLLOW_LINKS)) {
      give(Files.createSymbolicLink(work, Path.of("workspace")), Owner.ROOT);
    }
  }

  private void addFolder(Path path, Owner owner) throws IOException {
    if (Files.notExists(path, NOFOLLOW_LINKS)) {
      Folders.setMode(Files.createDirectory(path), 0755);
      give(path, owner);
    }
  }

  private void addFile(Path path, String text) throws IOException {
    if (Files.notExists(path, NOFOLLOW_LINKS)) {
      Folders.setMode(Files.writeString(path, text, CREATE_NEW, SYNC), 0644);
      give(path, Owner.ROOT);
    }
  }

  private void give(Path path, Owner owner) throws IOException {
    Folders.setOwner(path, firstHostId + owner.uid(), firstHostId + owner.gid());
  }
}
