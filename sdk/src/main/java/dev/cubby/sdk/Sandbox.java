package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sandbox as its callers see it. */
public record Sandbox(
    String id,
    SandboxStatus status,
    @Doc("Why it has this status.") @Nullable String statusReason,
    @Doc("On a start: true if this call made it, false if it already existed.")
        @Nullable Boolean created,
    @Doc("On a start that found it: what the request asked for and it does not have.")
        @Nullable String notice,
    @Nullable String name,
    @Nullable String goal,
    String image,
    Profile profile,
    Isolation isolation,
    @Doc("Present if it takes one execution, command, transfer or CDP connection at a time.")
        @Nullable Boolean exclusive,
    @Doc("Present if an execution's timeout or cancel ends it.") @Nullable Boolean terminateOnAbort,
    @Doc("The id of the workspace that keeps its files when it ends.") @Nullable String workspace,
    @Doc("Where a person watches it.") String dashboardUrl,
    @Doc(
            "The preview of its first web service. Anyone who has it can open it, unless the"
                + " project limits previews to members.")
        @Nullable String webUrl,
    @Doc("The preview of its first service.") @Nullable String sceneUrl,
    List<Service> services,
    @Doc("On a status call: its links to other sandboxes, and theirs to it.")
        @Nullable List<ServiceLink> links,
    @Doc("On a status call: its environment, if it has one.")
        @Nullable EnvironmentStatus environment,
    @Doc("On a status call: the names of the secrets that its commands get, if any.")
        @Nullable List<String> secrets,
    @Doc("On a status call: the rules that limit where it connects, if any.")
        @Nullable Egress egress,
    @Doc("Whether each step that changes the disk gets a checkpoint.") boolean checkpoints,
    @Doc("On a status call: when steps get none all the same.") @Nullable String checkpointNotice,
    @Doc("On a start or status call: where it does less than usual, if anywhere.")
        @Nullable List<Limitation> limitations,
    @Doc("What it may use.") Resources resources,
    @Doc("Who acted in it last.") Agent agent,
    Instant createdAt,
    Instant lastUsedAt,
    @Doc("When its lifetime ends.") @Nullable Instant expiresAt,
    @Doc("When it ends unless something acts in it first.") @Nullable Instant idleExpiresAt,
    @Nullable Instant endedAt,
    @Doc("Time spent ready: neither starting, frozen nor parked.") long runtimeMs,
    @Doc("Executions and commands that began.") long executions,
    @Doc("Bytes exported as new artifacts.") long artifactBytes,
    @Doc("On a status call: what it uses now.") @Nullable Usage usage,
    @Doc("On a status call: the last 30 steps, oldest first.") @Nullable List<Step> steps,
    @Doc("The owner's standing instructions for agents.") @Nullable String instructions) {

  /** A way in which a sandbox does less than a container on a single machine. */
  public record Limitation(@Doc("Such as no_freezing.") String name, String effect) {}

  /** The limits of one sandbox. */
  public record Resources(double size, double cpus, long memoryMiB, long diskMiB, int processes) {}

  /** What a sandbox has used. The live figures are absent unless it is running. */
  public record Usage(
      @Nullable Long memoryMiB,
      @Nullable Long cpuMs,
      @Nullable Integer processes,
      @Doc("As last measured.") @Nullable Long diskMiB) {}

  /** The conversation that last acted in a sandbox. */
  public record Agent(
      @Doc(
              "working: acted in the last 3 minutes; away: not since then; left: its adapter ended"
                  + " or went silent; idle: untouched for an hour; untracked: the caller gave no"
                  + " conversation id.")
          AgentState state,
      @Doc("Whether that was the conversation that asks.") boolean thisConversation,
      @Doc("The name of its key, or of the member who acted.") String name) {}

  /** How recently an agent acted. */
  public enum AgentState {
    WORKING,
    AWAY,
    LEFT,
    IDLE,
    UNTRACKED
  }
}
