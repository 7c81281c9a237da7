package dev.cubby.worker.disk;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.worker.linux.FileErrors;
import dev.cubby.worker.linux.Namespaces;
import java.io.IOException;
import java.nio.file.Path;

/** A disk together with its image: all that it takes to mount a sandbox's root. */
public final class Disk {
  /** The name that the root's files give the machine. */
  public static final String HOSTNAME = "cubby";

  private final Driver driver;
  private final Volume volume;
  private final ImageDigest image;
  private final LowerLayers.Stack lower;

  Disk(Driver driver, Volume volume, ImageDigest image, LowerLayers.Stack lower) {
    this.driver = driver;
    this.volume = volume;
    this.image = image;
    this.lower = lower;
  }

  public ImageDigest image() {
    return image;
  }

  /** As {@link Namespaces#apart}, on a thread that can {@link #mount} this disk. */
  public <T> T apart(Namespaces.Work<T> work) throws IOException {
    return driver.apart(work);
  }

  /** Mounts the root. Its mount points are then real folders, whatever a sandbox did to them. */
  public void mount(Path target, Namespaces own) throws IOException {
    mount(target, own, false);
  }

  /** Likewise for a virtual machine, to which all of its files seem to be on one device. */
  public void mountToShare(Path target, Namespaces own) throws IOException {
    mount(target, own, true);
  }

  private void mount(Path target, Namespaces own, boolean uniqueInodes) throws IOException {
    Volume near = driver.prepareMount(volume);
    Overlay overlay = new Overlay(lower.layers(), near.upper(), near.work(), uniqueInodes);
    while (!overlay.mountIfRoom(target, own)) {
      if (!driver.makeRoomToMount()) {
        throw FileErrors.outOfSpace("mount");
      }
    }
    lower.fittings().restore(target);
  }

  Volume volume() {
    return volume;
  }
}
