package dev.cubby.core.prompt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.call.Times;
import dev.cubby.core.execution.Executions;
import dev.cubby.core.execution.PreparedCommand;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.AgentHome;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Admission;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.AgentCommandLine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.AgentCommand;
import dev.cubby.sdk.AgentCommandRequest;
import dev.cubby.sdk.AgentSandbox;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.PromptRequest;
import dev.cubby.sdk.PromptResult;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What callers can do with their project's agent. */
public final class Prompts {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** Within what Linux takes as one argument. */
  private static final int MAX_BYTES = 100_000;

  private static final int EXCERPT = 500;
  private static final int LISTED = 20;

  /** Enough for a usual start, so that a command's log can be read straight after the call. */
  private static final Duration COMMAND_WAIT = Duration.ofSeconds(1);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Executions executions;
  private final Intake intake;
  private final Optional<Agent> agent;

  /** Keeps the keys of prompts apart from those of starts. */
  private record Realm(ProjectId project) {
    @Override
    public String toString() {
      return project + "/prompts";
    }
  }

  public Prompts(Context context, Sandboxes sandboxes, Executions executions) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.executions = executions;
    this.intake = new Intake(context, sandboxes, executions);
    this.agent = Agent.of(context.settings());
  }

  /** Whether there is an agent, and the caller is not that agent itself. */
  public boolean isOfferedTo(Caller caller) {
    return agent.isPresent() && !caller.isLent();
  }

  /** Stores a prompt, and waits for its turn to end. It goes on whatever becomes of the call. */
  public PromptResult send(Caller caller, PromptRequest request) {
    Agent asked = agentFor(caller);
    String text = check(request.prompt());
    Duration wait = Times.wait(context.settings(), request.waitSec());
    String masked = context.vault().mask(caller.project()).apply(text).strip();
    AgentCommandLine line = asked.command();
    PromptRow prompt =
        intake.prompt(
            new Intake.Job(
                caller,
                asked,
                new PreparedCommand(
                    line.argv(text), line.readsStdin() ? text : null, null, "Prompt: " + masked),
                timeout(request.timeoutSec(), TIMEOUT),
                Texts.abbreviate(masked, EXCERPT),
                IdempotencyKey.of(new Realm(caller.project()), request.key(), request)));
    executions.takeUp(prompt.sandbox(), prompt.id(), Duration.ZERO);
    return get(caller, prompt.id().value(), wait.toMillis() / 1000.0);
  }

  /** Describes a prompt, once its turn has ended or {@code waitSec} is over. */
  public PromptResult get(Caller caller, String execId, @Nullable Double waitSec) {
    ProcessId id = new ProcessId(execId.strip());
    Execution execution =
        executions.get(caller, find(caller, id).sandbox().value(), id.value(), waitSec);
    return answer(caller, find(caller, id), execution);
  }

  /** Stores a command, which runs in a new sandbox from the agent's snapshot and then ends that. */
  public AgentCommand run(Caller caller, AgentCommandRequest request) {
    Agent asked = agentFor(caller);
    if (request.command().isBlank()) {
      throw CubbyException.invalid(
          "command is empty.", "Pass a program, such as ls, and its arguments as args.");
    }
    List<String> argv = new ArrayList<>(List.of(request.command()));
    argv.addAll(requireNonNullElse(request.args(), List.of()));
    PromptRow command =
        intake.command(
            new Intake.Job(
                caller,
                asked,
                new PreparedCommand(argv, null, Texts.label("cwd", request.cwd(), 4000), null),
                timeout(request.timeoutSec(), context.settings().get(Settings.EXEC_TIMEOUT)),
                null,
                null));
    executions.takeUp(command.sandbox(), command.id(), COMMAND_WAIT);
    return new AgentCommand(
        command.sandbox().value(),
        command.id().value(),
        command.restored(),
        DashboardUrls.execution(context.settings(), command.sandbox(), command.id()));
  }

  /** Looking wakes nothing. */
  public AgentSandbox status(Caller caller) {
    ProjectId project = caller.project();
    Optional<SandboxRow> sandbox = store.read(db -> PromptTable.sandbox(db, project));
    return new AgentSandbox(
        agent.map(Agent::name).orElse(null),
        sandbox.map(row -> row.id().value()).orElse(null),
        sandbox.map(SandboxRow::status).orElse(null),
        sandbox.map(row -> DashboardUrls.sandbox(context.settings(), row.id())).orElse(null),
        store
            .read(db -> Memory.latest(db, project).flatMap(id -> SnapshotTable.view(db, id)))
            .orElse(null),
        store.read(db -> PromptTable.latest(db, project, LISTED)).stream()
            .map(prompt ->
                answer(
                    caller,
                    prompt,
                    executions.glance(caller, prompt.sandbox().value(), prompt.id().value())))
            .toList());
  }

  /** Stops the agent's sandbox and deletes its snapshot. Safe to repeat. */
  public Removal reset(Caller caller, boolean dryRun) {
    caller.require(Scope.WRITE);
    AgentHome.requireOutsider(caller);
    ProjectId project = caller.project();
    if (dryRun) {
      boolean any =
          store.read(db ->
              PromptTable.sandbox(db, project).isPresent()
                  || Memory.latest(db, project).isPresent());
      return new Removal(
          Memory.NAME,
          true,
          any
              ? "The agent's sandbox, its unfinished prompts and its snapshot: all its files and"
                  + " conversations. Steps and logs would stay."
              : "Nothing: the agent has no sandbox or snapshot.");
    }
    // The stop comes first, so that a crash leaves no sandbox that runs and is nobody's.
    store
        .read(db -> PromptTable.sandbox(db, project))
        .ifPresent(sandbox -> sandboxes.stop(caller, sandbox.id().value(), false));
    store.change(db -> {
      Admission.lock(db);
      if (PromptTable.sandbox(db, project).isPresent()) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "A new prompt has just restored the agent's sandbox, so its snapshot stays.",
            "Reset it again once nothing prompts it.");
      }
      PromptTable.clearSandbox(db, project);
      Memory.forget(db, project);
    });
    return new Removal(Memory.NAME, false, null);
  }

  private Agent agentFor(Caller caller) {
    caller.require(Scope.WRITE);
    if (caller.key() == null) {
      throw new CubbyException(
          ErrorCode.UNAUTHENTICATED,
          "The call has no credential that the agent could act under.",
          "Call with an API key or an OAuth token.");
    }
    if (caller.isLent()) { // It would wait for itself, and could renew its token for ever.
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "An agent's token cannot prompt the agent or run commands in its name.",
          "Do the work in this turn, or start a sandbox for it.");
    }
    return agent.orElseThrow(() ->
        new CubbyException(
            ErrorCode.CONFLICT,
            "This server has no agent to prompt.",
            "The owner sets prompt.agent or prompt.command in cubby.conf, and restarts cubby up."));
  }

  private PromptRow find(Caller caller, ProcessId id) {
    return store
        .read(db -> PromptTable.find(db, id))
        .filter(prompt -> prompt.project().equals(caller.project()) && prompt.excerpt() != null)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no prompt %s in this project.".formatted(id),
                "Pass the execId that the prompt returned."));
  }

  private PromptResult answer(Caller caller, PromptRow prompt, Execution execution) {
    return Answers.of(prompt, execution, sandboxes.find(caller, prompt.sandbox().value()));
  }

  private static String check(String prompt) {
    if (prompt.isBlank()) {
      throw CubbyException.invalid("prompt is empty.", "Say what the agent should do.");
    }
    if (Texts.withoutNul("prompt", prompt).getBytes(UTF_8).length > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "prompt is over %,d bytes.".formatted(MAX_BYTES),
          "Put the large part in a file in the agent's sandbox, or at a URL, and name that.");
    }
    return prompt;
  }

  private static Duration timeout(@Nullable Double seconds, Duration standard) {
    return requireNonNullElse(
        Times.deadline("timeoutSec", seconds, Duration.ofSeconds(1)), standard);
  }
}
