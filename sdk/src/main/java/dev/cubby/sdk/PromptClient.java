package dev.cubby.sdk;

import java.time.Duration;

/**
 * The calls on the project's agent. To stream or cancel a prompt or a command, address it as an
 * {@link SandboxClient#execution execution} of its sandbox.
 */
public final class PromptClient {
  private static final Route PROMPTS = Route.of("/v1/prompts");
  private static final Route SANDBOX = Route.of("/v1/agent-sandbox");
  private static final Duration LONG_WAIT = Duration.ofSeconds(45);

  private final Transport transport;

  PromptClient(Transport transport) {
    this.transport = transport;
  }

  public PromptResult ask(String prompt) {
    return ask(PromptRequest.of(prompt));
  }

  /**
   * Returns once the agent has exited, with any code, however long that takes.
   *
   * @throws CubbyException with the result's {@link PromptResult#problem}, if it has one
   */
  public PromptResult ask(PromptRequest request) {
    PromptResult result = submit(request);
    while (result.stillRunning()) {
      result = await(result.execId(), LONG_WAIT);
    }
    if (result.problem() != null) {
      throw new CubbyException(result.problem());
    }
    return result;
  }

  /**
   * Returns once the turn has ended or the request's wait is over. A request with no key gets a
   * random key, so that it can be retried.
   */
  public PromptResult submit(PromptRequest request) {
    PromptRequest keyed =
        Transport.isKey(request.key()) ? request : request.withKey(Transport.randomKey());
    return transport.postAgainIfLost(PROMPTS, keyed, request.waitSec(), PromptResult.class);
  }

  /** Returns once the turn has ended or {@code wait} is over. */
  public PromptResult await(String execId, Duration wait) {
    return transport.get(
        PROMPTS.id("prompt", execId).with("waitSec", wait), wait, PromptResult.class);
  }

  /** Begins a command in a new sandbox from the agent's snapshot, which ends with it. */
  public AgentCommand run(AgentCommandRequest request) {
    return transport.post(SANDBOX.slash("commands"), request, AgentCommand.class);
  }

  public AgentSandbox status() {
    return transport.get(SANDBOX, AgentSandbox.class);
  }

  /** Stops the agent's sandbox and deletes its snapshot, so that the next prompt starts afresh. */
  public Removal reset() {
    return transport.delete(SANDBOX, Removal.class);
  }

  /** Says what {@link #reset} would delete. */
  public Removal resetDryRun() {
    return transport.delete(SANDBOX.with("dryRun", true), Removal.class);
  }
}
