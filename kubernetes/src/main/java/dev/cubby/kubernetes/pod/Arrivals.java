package dev.cubby.kubernetes.pod;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Times;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Waits for pods to come up, and says why one will not. */
final class Arrivals {
  /** The watch and the guest are asked, never the API server. */
  private static final Duration LOOK_AGAIN = Duration.ofMillis(25);

  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** A node tries a failed pull again after ten seconds, as when a server was being replaced. */
  private static final Duration PULL_RETRY = Duration.ofSeconds(20);

  private static final String ASK_THE_OWNER =
      "Try again. If it fails again, the owner should run cubby doctor.";

  private final Pods pods;
  private final Settings settings;
  private final InstantSource clock;

  /** Since when each pod that is waited for has been in its phase. */
  private final Map<String, Map.Entry<Sighting.Phase, Instant>> phases = new ConcurrentHashMap<>();

  Arrivals(Pods pods, Settings settings, InstantSource clock) {
    this.pods = pods;
    this.settings = settings;
    this.clock = clock;
    pods.onEnd(phases::remove);
  }

  /**
   * Creates the pod if need be, and returns once its guest answers.
   *
   * @throws NotYet after a second
   */
  GuestAddress await(PodRow pod) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    NotYet refused = create(pod);
    while (true) {
      Sighting sighting = pods.seen(pod.name()).orElse(Sighting.NEW);
      // The guest is up a second before its node says so.
      if (!sighting.isOver() && sighting.address() != null) {
        GuestAddress guest = pods.address(pod.name(), sighting.address());
        if (answers(guest)) {
          phases.remove(pod.name());
          return guest;
        }
      }
      if (sighting.isOver() || System.nanoTime() - deadline > 0) {
        throw refused == null ? verdict(pod, sighting) : refused;
      }
      LockSupport.parkNanos(LOOK_AGAIN.toNanos());
    }
  }

  private @Nullable NotYet create(PodRow pod) {
    try {
      if (pods.seen(pod.name()).isEmpty()) {
        pods.create(pod);
      }
      return null;
    } catch (NotYet full) {
      return full;
    }
  }

  private RuntimeException verdict(PodRow pod, Sighting sighting) {
    Instant now = clock.instant();
    Instant since =
        requireNonNull(
                phases.merge(
                    pod.name(),
                    Map.entry(sighting.phase(), now),
                    (old, latest) -> old.getKey() == latest.getKey() ? old : latest))
            .getValue();
    Duration limit =
        switch (sighting.phase()) {
          case UNPLACED -> ChronoUnit.CENTURIES.getDuration(); // The queue has its own.
          case NEW, SETTING_UP, RUNNING, SILENT -> settings.get(Settings.START_TIMEOUT);
          case PULLING -> settings.get(Settings.PULL_TIMEOUT);
          case PULL_FAILED -> PULL_RETRY;
          case LEAVING, ENDED -> Duration.ZERO;
        };
    if (since.plus(limit).isAfter(now)) {
      return new NotYet(sighting.phase() != Sighting.Phase.UNPLACED, sighting.reason());
    }
    phases.remove(pod.name());
    String late = "Its pod was not up within %s. ".formatted(Times.describe(limit));
    String message =
        switch (sighting.phase()) {
          case LEAVING, ENDED, PULL_FAILED -> sighting.reason();
          case RUNNING ->
              late + "It runs, but the server cannot reach port %d of it.".formatted(PodGuest.PORT);
          case NEW, UNPLACED, SETTING_UP, PULLING, SILENT ->
              late + pods.warning(pod.name()).orElse(sighting.reason());
        };
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        message,
        sighting.phase() == Sighting.Phase.PULL_FAILED
            ? "Try again. If no node can pull, the owner must set the chart's registry.host."
            : ASK_THE_OWNER);
  }

  private static boolean answers(GuestAddress guest) {
    try {
      var _ = new PodGuest(guest).usage();
      return true;
    } catch (CubbyException _) {
      return false;
    }
  }
}
