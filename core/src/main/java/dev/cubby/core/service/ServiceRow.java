package dev.cubby.core.service;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Service;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A service as stored.
 *
 * @param previewPort the port that its preview has to itself
 * @param linked the sandbox that answers, if that is another
 * @param sandboxStatus that of its own sandbox
 * @param serverStatus that of the one that answers; null if that has been forgotten
 * @param run null unless Cubby runs it
 */
public record ServiceRow(
    ProjectId project,
    SandboxId sandbox,
    Spec spec,
    long revision,
    @Nullable String previewKey,
    @Nullable Integer previewPort,
    @Nullable SandboxId linked,
    SandboxStatus sandboxStatus,
    @Nullable SandboxStatus serverStatus,
    @Nullable Run run) {

  /**
   * How what Cubby runs for a service stands.
   *
   * @param fresh false if the sandbox has been started again since, so that none of this holds
   */
  public record Run(
      Service.State state,
      Instant since,
      @Nullable String detail,
      @Nullable ProcessId process,
      long failures,
      boolean fresh) {}

  /** Stands for a bare port, whose pages are passed on as they are. It is not stored. */
  public static ServiceRow ofPort(SandboxRow sandbox, int port, boolean keepHost) {
    Spec spec =
        new Spec(
            "port-" + port,
            port,
            port,
            new Spec.Look(true, false, keepHost),
            null,
            null,
            null,
            null);
    return new ServiceRow(
        sandbox.project(),
        sandbox.id(),
        spec,
        0,
        null,
        null,
        null,
        sandbox.status(),
        sandbox.status(),
        null);
  }

  public String name() {
    return spec.name();
  }

  /** Empty for an external URL, and for a version that has no sandbox yet. */
  public Optional<Place> place() {
    return Optional.ofNullable(spec.local() ? sandbox : linked)
        .map(server -> new Place(server, spec.targetPort()));
  }

  public boolean isOver() {
    return sandboxStatus.isFinal() || sandboxStatus == SandboxStatus.STOPPING;
  }

  /** Whether it is worth waiting for: neither up, nor failing, nor held up by one that is. */
  boolean isComing() {
    return run != null
        && !isOver()
        && sandboxStatus != SandboxStatus.PARKED
        && (!run.fresh()
            || (run.detail() == null
                && (run.state() == Service.State.STARTING
                    || run.state() == Service.State.WAITING)));
  }

  boolean isRunning() {
    return run != null && run.fresh() && run.state() == Service.State.RUNNING;
  }
}
