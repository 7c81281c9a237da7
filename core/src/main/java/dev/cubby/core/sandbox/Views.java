package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows stored sandboxes to callers. */
final class Views {
  private static final Duration WORKING = Duration.ofMinutes(3);
  static final Duration IDLE = Duration.ofHours(1);

  private Views() {}

  /** What only some calls return. */
  record Extras(
      @Nullable Boolean created,
      @Nullable String notice,
      @Nullable String checkpointNotice,
      @Nullable List<Sandbox.Limitation> limitations,
      Sandbox.@Nullable Usage usage,
      @Nullable List<Step> steps,
      @Nullable String instructions) {
    static final Extras NONE = new Extras(null, null, null, null, null, null, null);
  }

  static Sandbox of(
      SandboxRow row, Caller caller, Context context, Wiring.Shown wiring, Extras extras) {
    Instant now = context.now();
    Duration idleTimeout = row.isOver() ? null : row.idleTimeout();
    WorkspaceId workspace = row.disk().workspace();
    return new Sandbox(
        row.id().value(),
        row.status(),
        row.status() == SandboxStatus.READY ? row.notice() : row.reason(),
        extras.created(),
        extras.notice(),
        row.name(),
        row.goal(),
        row.obtained() == null ? row.wish().name() : row.image().name(),
        row.rules().profile(),
        row.isolation(),
        row.rules().exclusive() ? true : null,
        row.rules().terminateOnAbort() ? true : null,
        workspace == null ? null : workspace.value(),
        DashboardUrls.sandbox(context.settings(), row.id()),
        wiring.services().webUrl(),
        wiring.services().sceneUrl(),
        wiring.services().services(),
        wiring.links(),
        wiring.environment(),
        wiring.secrets(),
        wiring.egress(),
        row.disk().checkpoints(),
        extras.checkpointNotice(),
        extras.limitations(),
        row.resources(),
        agent(row, caller, context),
        row.createdAt(),
        row.lastUsedAt(),
        row.expiresAt(),
        idleTimeout == null ? null : row.lastUsedAt().plus(idleTimeout),
        row.endedAt(),
        row.runtime(now).toMillis(),
        row.executions(),
        row.artifactBytes(),
        extras.usage(),
        extras.steps(),
        extras.instructions());
  }

  static Sandbox.Usage usage(SandboxRow row, Optional<Consumption> live) {
    Long diskBytes = row.disk().bytes();
    return new Sandbox.Usage(
        live.map(used -> used.memoryBytes() >> 20).orElse(null),
        live.map(Consumption::cpuMillis).orElse(null),
        live.map(Consumption::processes).orElse(null),
        diskBytes == null ? null : diskBytes >> 20);
  }

  private static Sandbox.Agent agent(SandboxRow row, Caller caller, Context context) {
    Instant now = context.now();
    String conversation = row.conversation();
    Sandbox.AgentState state;
    if (row.lastUsedAt().plus(IDLE).isBefore(now)) {
      state = Sandbox.AgentState.IDLE;
    } else if (conversation == null) {
      state = Sandbox.AgentState.UNTRACKED;
    } else if (new Conversations(context).hasLeft(row.project(), conversation)) {
      state = Sandbox.AgentState.LEFT;
    } else {
      state =
          row.lastUsedAt().plus(WORKING).isBefore(now)
              ? Sandbox.AgentState.AWAY
              : Sandbox.AgentState.WORKING;
    }
    return new Sandbox.Agent(
        state, conversation != null && conversation.equals(caller.conversation()), row.actor());
  }
}
