package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.backup.LocalBackups;
import dev.cubby.worker.contents.LocalContents;
import dev.cubby.worker.disk.LocalDisks;
import dev.cubby.worker.disk.LocalSnapshots;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.oci.OciRuntime;
import dev.cubby.worker.rpc.CallServer;
import dev.cubby.worker.rpc.Declaration;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker's parts, put together and serving. Closing it leaves the sandboxes running. */
final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  private final Deque<Closeable> parts = new ArrayDeque<>();
  private final LocalSnapshots snapshots;
  private final Machine machine;
  private final LocalBackups backups;

  /**
   * Takes the lock, adopts what runs, and serves, while the image of its pool may still be
   * building.
   */
  Worker(Installation installation, Settings settings) throws IOException {
    try {
      parts.push(WorkerLock.take(installation));
      ImageStore images = new ImageStore(installation, settings);
      images.recover();
      LocalDisks disks = new LocalDisks(installation, settings, images);
      parts.push(disks);
      OciRuntime runtime = new OciRuntime(installation, settings, disks, images);
      parts.push(runtime);
      snapshots = new LocalSnapshots(disks, runtime);
      images.keep(snapshots::needs);
      new Declaration(installation).make(runtime.limitations());
      images.prepareAll(settings.get(Settings.IMAGE), runtime::fillPool);
      machine =
          new Machine(
              runtime,
              disks,
              snapshots,
              new LocalContents(installation, snapshots),
              images,
              runtime::limitations);
      backups = new LocalBackups(installation, images, snapshots);
      parts.push(
          CallServer.start(installation, BackupLock.guarding(machine, installation), backups));
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  Machine machine() {
    return machine;
  }

  SandboxRuntime runtime() {
    return machine.runtime();
  }

  Disks disks() {
    return machine.disks();
  }

  LocalBackups backups() {
    return backups;
  }

  LocalSnapshots snapshots() {
    return snapshots;
  }

  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (IOException e) {
        LOG.warn("The worker left something for the next one to clear away.", e);
      }
    }
  }
}
