package dev.cubby.core.prompt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.PromptResult;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows prompts to callers. */
final class Answers {
  private static final int QUOTED_CHARACTERS = 2000;

  /** What a shell exits with when it finds no such program. */
  private static final int NO_PROGRAM = 127;

  private Answers() {}

  static PromptResult of(PromptRow prompt, Execution execution, SandboxRow sandbox) {
    Problem problem = problem(execution, sandbox);
    return new PromptResult(
        execution.state(),
        !execution.state().isFinal(),
        execution.exitCode(),
        problem == null ? message(execution) : null,
        problem,
        execution.sandboxId(),
        execution.id(),
        prompt.created(),
        prompt.restored(),
        prompt.snapshot(),
        execution.dashboardUrl(),
        execution.createdAt(),
        requireNonNull(prompt.excerpt()),
        execution.truncated(),
        execution.stdout(),
        execution.stderr());
  }

  private static @Nullable String message(Execution execution) {
    String advice = "";
    if (!execution.state().isFinal()) {
      advice = "It goes on. Wait for it by its sandboxId and execId; do not send it again.";
    } else if (Objects.equals(execution.exitCode(), NO_PROGRAM)) {
      advice =
          "A program was not found; stderr says which. If it is the agent's own, check the prompt"
              + " settings. A new agent or toolchain reaches only a new sandbox: cubby prompt reset"
              + " gives one, and deletes all the agent's files and conversations.";
    }
    String message = (requireNonNullElse(execution.reason(), "") + " " + advice).strip();
    return message.isEmpty() ? null : message;
  }

  private static @Nullable Problem problem(Execution execution, SandboxRow sandbox) {
    String which = "prompt %s in sandbox %s".formatted(execution.id(), sandbox.id());
    String reason = requireNonNullElse(execution.reason(), "");
    Problem start = sandbox.failure();
    return switch (execution.state()) {
      case QUEUED, RUNNING, SUCCEEDED -> null;
      case TIMED_OUT ->
          new Problem(
              ErrorCode.UNAVAILABLE,
              "The agent did not finish the %s in time, and was killed.%s"
                  .formatted(which, output(execution)),
              "No snapshot was taken. Read its log and check what it has done, then ask for less or"
                  + " raise timeoutSec.");
      case CANCELLED ->
          new Problem(
              ErrorCode.CONFLICT,
              "The %s was cancelled. %s%s".formatted(which, reason, output(execution)),
              "Send it again if it is still wanted.");
      case FAILED -> {
        if (execution.exitCode() != null) {
          yield null;
        }
        yield execution.startedAt() == null && start != null
            ? new Problem(
                start.code(),
                "The %s did not run, since the sandbox could not start: %s"
                    .formatted(which, start.message()),
                start.next())
            : new Problem(
                ErrorCode.UNAVAILABLE,
                "The %s failed. %s%s".formatted(which, reason, output(execution)),
                "Mend that, or ask the owner to check the prompt settings. Then send it again.");
      }
    };
  }

  /** For a front that shows only the problem. */
  private static String output(Execution execution) {
    return ending("stdout", execution.stdout()) + ending("stderr", execution.stderr());
  }

  private static String ending(String stream, String text) {
    int excess = text.codePointCount(0, text.length()) - QUOTED_CHARACTERS;
    String shown = excess <= 0 ? text : "…" + text.substring(text.offsetByCodePoints(0, excess));
    return text.isBlank() ? "" : "\nIts %s so far:\n%s".formatted(stream, shown.stripTrailing());
  }
}
