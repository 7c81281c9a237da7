package dev.cubby.worker.disk;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.worker.linux.Namespaces;
import java.io.IOException;
import java.nio.file.Path;

/** A disk together with its image: all that it takes to mount a sandbox's root. */
public final class Disk {
  /** The name that the root's files give the machine. */
  public static final String HOSTNAME = "cubby";

  private final Volume volume;
  private final ImageDigest image;
  private final LowerLayers.Stack lower;

  Disk(Volume volume, ImageDigest image, LowerLayers.Stack lower) {
    this.volume = volume;
    this.image = image;
    this.lower = lower;
  }

  public ImageDigest image() {
    return image;
  }

  /** Mounts the root. Its mount points are then real folders, whatever a sandbox did to them. */
  public void mount(Path target, Namespaces own) throws IOException {
    new Overlay(lower.layers(), volume.upper(), volume.work()).mount(target, own);
    lower.fittings().restore(target);
  }

  Volume volume() {
    return volume;
  }
}
