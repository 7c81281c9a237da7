package dev.cubby.kubernetes.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.kubernetes.pod.Sighting.Phase;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

/** The states of pods that the tests' cluster cannot be brought to. */
final class SightingTest {
  private static final String DELETED = "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}";

  @Test
  void aPreemptedPodMayStillBeSaved() {
    Sighting pod =
        of(
            DELETED,
            "{conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler,"
                + " message: 'preempting for a higher priority pod'}]}");

    assertThat(pod.phase()).isEqualTo(Phase.LEAVING);
    assertThat(pod.reason())
        .isEqualTo("Kubernetes evicted it: preempting for a higher priority pod.");
  }

  @Test
  void aNodeThatShutsDownSaysSo() {
    Sighting pod =
        of(
            "metadata: {}",
            "{phase: Failed, reason: Terminated, message: 'Pod was terminated in response to"
                + " imminent node shutdown.'}");

    assertThat(pod.phase()).isEqualTo(Phase.ENDED);
    assertThat(pod.reason())
        .isEqualTo("Its node ended it: Pod was terminated in response to imminent node shutdown.");
  }

  @Test
  void aGuestThatCouldNotBeCopiedEndsItsPod() {
    Sighting pod =
        of(
            "metadata: {}",
            "{phase: Pending, initContainerStatuses: [{state: {terminated: {exitCode: 1, message:"
                + " 'exec format error'}}}]}");

    assertThat(pod.phase()).isEqualTo(Phase.ENDED);
    assertThat(pod.reason()).contains("exit code 1", "exec format error");
  }

  private static Sighting of(String metadata, String status) {
    return Sighting.of(
        new KubernetesSerialization()
            .unmarshal(
                "apiVersion: v1\nkind: Pod\n%s\nspec: {nodeName: a}\nstatus: %s"
                    .formatted(metadata, status),
                Pod.class));
  }
}
