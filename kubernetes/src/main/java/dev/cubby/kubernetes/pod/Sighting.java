package dev.cubby.kubernetes.pod;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.kubernetes.image.Registry;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the cluster says of a pod, in the words that callers get. */
record Sighting(Phase phase, String reason, @Nullable String address, boolean ready) {
  static final Sighting NEW = new Sighting(Phase.NEW, "Its pod is being created.", null, false);
  static final Sighting GONE = new Sighting(Phase.ENDED, "Its pod was deleted.", null, false);

  private static final int MAX_QUOTED = 500;
  private static final Set<String> PULL_FAILURES =
      Set.of(
          "ErrImagePull",
          "ImagePullBackOff",
          "InvalidImageName",
          "ErrImageNeverPull",
          "RegistryUnavailable");

  enum Phase {
    NEW,
    UNPLACED,
    /** Its node has not given it a network yet. */
    SETTING_UP,
    PULLING,
    PULL_FAILED,
    RUNNING,
    /** Its node is not ready, and may come back. */
    SILENT,
    /** It is being deleted, and may run for a while yet. */
    LEAVING,
    ENDED
  }

  boolean isOver() {
    return phase == Phase.LEAVING || phase == Phase.ENDED;
  }

  static Sighting of(Pod pod) {
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    Optional<PodCondition> scheduled = condition(status, "PodScheduled");
    Map.Entry<Phase, String> verdict =
        ending(pod, status).orElseGet(() -> progress(status, scheduled));
    return new Sighting(verdict.getKey(), verdict.getValue(), status.getPodIP(), isReady(status));
  }

  /** The cluster's own words, as the end of a sentence. */
  static String quote(@Nullable String words) {
    String text =
        Registry.withoutReferences(requireNonNullElse(words, "no reason was given")).strip();
    return Texts.abbreviate(text, MAX_QUOTED).replaceFirst("\\.*$", ".");
  }

  private static Optional<Map.Entry<Phase, String>> ending(Pod pod, PodStatus status) {
    Optional<ContainerStateTerminated> end =
        Stream.concat(
                states(status.getContainerStatuses()).map(ContainerState::getTerminated),
                states(status.getInitContainerStatuses())
                    .map(ContainerState::getTerminated)
                    .filter(init -> init != null && init.getExitCode() != 0))
            .filter(Objects::nonNull)
            .findFirst();
    boolean ended =
        end.isPresent()
            || Set.of("Failed", "Succeeded").contains(String.valueOf(status.getPhase()));
    boolean deleted = pod.getMetadata().getDeletionTimestamp() != null;
    if (!ended && !deleted) {
      return Optional.empty();
    }
    Optional<PodCondition> disruption =
        condition(status, "DisruptionTarget").filter(Sighting::holds);
    String reason;
    if (status.getReason() != null) {
      reason =
          (status.getReason().equals("Evicted") ? "Kubernetes evicted it: " : "Its node ended it: ")
              + quote(status.getMessage());
    } else if (disruption.isPresent()) {
      reason = disrupted(pod.getSpec().getNodeName(), disruption.get());
    } else if (deleted) {
      reason = GONE.reason();
    } else {
      reason = end.map(Sighting::exited).orElse("Its pod ended.");
    }
    return Optional.of(Map.entry(ended ? Phase.ENDED : Phase.LEAVING, reason));
  }

  private static String disrupted(@Nullable String node, PodCondition condition) {
    return switch (String.valueOf(condition.getReason())) {
      case "DeletionByTaintManager", "DeletionByPodGC" -> "Its node, %s, was lost.".formatted(node);
      case "EvictionByEvictionAPI" ->
          "Kubernetes evicted it from %s, as when a node is drained.".formatted(node);
      default -> "Kubernetes evicted it: " + quote(condition.getMessage());
    };
  }

  private static String exited(ContainerStateTerminated end) {
    return "OOMKilled".equals(end.getReason())
        ? "It ran out of memory, and the kernel killed its whole pod."
        : "Its pod ended with exit code %d%s"
            .formatted(
                end.getExitCode(), end.getMessage() == null ? "." : ": " + quote(end.getMessage()));
  }

  private static Map.Entry<Phase, String> progress(
      PodStatus status, Optional<PodCondition> scheduled) {
    if (scheduled.isEmpty()) {
      return Map.entry(Phase.NEW, NEW.reason());
    }
    if (!holds(scheduled.get())) {
      return Map.entry(
          Phase.UNPLACED, "No node can take it yet: " + quote(scheduled.get().getMessage()));
    }
    if (states(status.getContainerStatuses()).anyMatch(state -> state.getRunning() != null)) {
      return isReady(status)
          ? Map.entry(Phase.RUNNING, "Its pod runs, and its guest is being reached.")
          : Map.entry(Phase.SILENT, "Its node does not answer.");
    }
    Optional<ContainerStateWaiting> failed =
        Stream.concat(
                states(status.getInitContainerStatuses()), states(status.getContainerStatuses()))
            .map(ContainerState::getWaiting)
            .filter(waiting ->
                waiting != null && PULL_FAILURES.contains(String.valueOf(waiting.getReason())))
            .findFirst();
    if (failed.isPresent()) {
      return Map.entry(
          Phase.PULL_FAILED,
          "Its node could not pull its image from Cubby: " + quote(failed.get().getMessage()));
    }
    return status.getPodIP() == null
        ? Map.entry(Phase.SETTING_UP, "Its node is setting up its pod.")
        : Map.entry(Phase.PULLING, "Its node is getting its image.");
  }

  private static boolean isReady(PodStatus status) {
    return condition(status, "Ready").filter(Sighting::holds).isPresent();
  }

  private static Stream<ContainerState> states(List<ContainerStatus> containers) {
    return containers.stream().map(ContainerStatus::getState).filter(Objects::nonNull);
  }

  private static Optional<PodCondition> condition(PodStatus status, String type) {
    return status.getConditions().stream().filter(each -> type.equals(each.getType())).findFirst();
  }

  private static boolean holds(PodCondition condition) {
    return "True".equals(condition.getStatus());
  }
}
