package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a few pods running for starts of the usual image and size. None is ever used twice. */
public record WarmPool(Fleet fleet) {
  private static final Logger LOG = LoggerFactory.getLogger(WarmPool.class);

  /** So that a cluster in which pods cannot run is not asked for a new one every second. */
  private static final Duration RETRY = Duration.ofSeconds(20);

  /** For one thread of one server. */
  public void fill(ImageDigest image, Limits limits) {
    String shape = fleet.specs().shape(image, limits);
    Instant now = fleet.clock().instant();
    List<PodRow> warm = fleet.store().read(PodTable::warm);
    int wanted = isInTheWay(warm) ? 0 : fleet.settings().get(Settings.POOL);
    int kept = 0;
    for (PodRow pod : warm) {
      boolean failed =
          pod.since().plus(RETRY).isBefore(now)
              && fleet.pods().seen(pod.name()).filter(WarmPool::isWell).isEmpty();
      if (kept < wanted && pod.shape().equals(shape) && !failed) {
        kept++;
      } else {
        fleet.drop(pod);
      }
    }
    for (; kept < wanted; kept++) {
      try {
        fleet
            .pods()
            .create(
                fleet
                    .store()
                    .write(
                        db -> PodTable.insert(db, PodRow.State.WARM, image, limits, shape, now)));
      } catch (NotYet | CubbyException e) {
        LOG.warn("The warm pool lacks a pod. {}", e.getMessage());
      }
    }
    // One that is evicted has nothing to save, and must not hold up its node.
    warm.stream()
        .filter(pod ->
            fleet
                .pods()
                .seen(pod.name())
                .filter(seen -> seen.phase() == Sighting.Phase.LEAVING)
                .isPresent())
        .forEach(fleet::drop);
  }

  /** Whether a sandbox waits for room. */
  private boolean isInTheWay(List<PodRow> warm) {
    Set<String> own = warm.stream().map(PodRow::name).collect(Collectors.toSet());
    return fleet.pods().unplaced().stream().anyMatch(name -> !own.contains(name));
  }

  private static boolean isWell(Sighting pod) {
    return !pod.isOver() && pod.phase() != Sighting.Phase.SILENT;
  }
}
