package dev.cubby.kubernetes.pod;

import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.Roots;
import dev.cubby.kubernetes.image.ImageShelf;
import dev.cubby.kubernetes.layer.Layer;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executor;

/** What the parts of the runtime work with. */
public record Fleet(
    Store store,
    Pods pods,
    PodSpecs specs,
    Roots roots,
    ImageShelf images,
    Settings settings,
    InstantSource clock,
    Executor background) {

  /** Whatever changes a sandbox's pod or saves its files holds this. */
  Locks.Held lock(SandboxId sandbox) {
    return store.locks().take("pod of " + sandbox);
  }

  Optional<PodRow> podOf(SandboxId sandbox) {
    return store.read(db -> PodTable.of(db, sandbox));
  }

  PodGuest guest(PodRow running) {
    return new PodGuest(pods.address(running));
  }

  /** Stores a running pod's files. The caller must keep the layer. */
  Layer capture(PodRow running, boolean urgent) {
    return roots.capture(
        guest(running), running.image(), 2 * PodSpecs.storageBytes(running.limits()), urgent);
  }

  /** Forgets and deletes a pod, unless its state has changed since it was read. */
  void drop(PodRow pod) {
    if (store.write(db -> PodTable.forget(db, pod)) && pod.state() != PodRow.State.LOST) {
      pods.remove(pod.name());
    }
  }
}
