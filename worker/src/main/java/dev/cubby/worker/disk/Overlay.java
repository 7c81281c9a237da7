package dev.cubby.worker.disk;

import static java.util.stream.Collectors.joining;

import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.FileErrors;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.OverlayAttributes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The folders of an overlay file system.
 *
 * @param lower topmost first
 * @param uniqueInodes whether no two of its files may have one inode number, even on two devices
 */
public record Overlay(List<Path> lower, Path upper, Path work, boolean uniqueInodes) {
  /** Without an index or metadata-only copies, the upper layer can be copied by itself. */
  private static final String FEATURES = "index=off,metacopy=off," + OverlayAttributes.MOUNT_OPTION;

  public Overlay(List<Path> lower, Path upper, Path work) {
    this(lower, upper, work, false);
  }

  /** False, with nothing mounted, if the upper layer's file system is full. */
  boolean mountIfRoom(Path target, Namespaces own) throws IOException {
    try {
      mount(target, own);
    } catch (IOException e) {
      if (FileErrors.isOutOfSpace(e)) {
        return false;
      }
      throw e;
    }
    // Overlay falls back to read-only, without an error, when it cannot make its work folder.
    if (Files.isWritable(target)) {
      return true;
    }
    own.unmount(target);
    return false;
  }

  /** Names the folders by descriptor, so their paths need no escaping and no sandbox sees them. */
  public void mount(Path target, Namespaces own) throws IOException {
    List<Descriptor> opened = new ArrayList<>();
    try {
      for (Path layer : lower) {
        opened.add(Descriptor.open(layer));
      }
      String layers = opened.stream().map(layer -> layer.path().toString()).collect(joining(":"));
      try (Descriptor upperFolder = Descriptor.open(upper);
          Descriptor workFolder = Descriptor.open(work)) {
        own.mountOverlay(
            target,
            "lowerdir=%s,upperdir=%s,workdir=%s,%s"
                .formatted(
                    layers,
                    upperFolder.path(),
                    workFolder.path(),
                    FEATURES + (uniqueInodes ? ",xino=on" : "")));
      }
    } finally {
      for (Descriptor layer : opened) {
        layer.close();
      }
    }
  }
}
