package dev.cubby.core.prompt;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.execution.Executions;
import dev.cubby.core.execution.PreparedCommand;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Admission;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores prompts and commands. One that needs a new sandbox is stored in the same transaction as
 * that, so neither is ever left without the other.
 */
final class Intake {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);
  private static final int ATTEMPTS = 5;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Executions executions;

  /**
   * A checked request.
   *
   * @param excerpt null for a command
   */
  record Job(
      Caller caller,
      Agent agent,
      PreparedCommand command,
      Duration timeout,
      @Nullable String excerpt,
      @Nullable IdempotencyKey key) {}

  private record Found(boolean hasSandbox, @Nullable SnapshotId snapshot, List<String> secrets) {}

  /** Undoes a transaction that finds the agent otherwise than it was looked up. */
  private static final class Overtaken extends RuntimeException {
    Overtaken() {
      super(null, null, false, false);
    }
  }

  Intake(Context context, Sandboxes sandboxes, Executions executions) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.executions = executions;
  }

  /** Stores a prompt for the agent's sandbox: the unfinished one, else a new one. */
  PromptRow prompt(Job job) {
    return persist(() -> {
      Optional<PromptRow> earlier = lookUp(db -> earlier(db, job));
      if (earlier.isPresent()) {
        return earlier.get();
      }
      Found found = lookUp(db -> find(db, job));
      job.agent().requireSecrets(found.secrets());
      return found.hasSandbox()
          ? join(job, found)
          : start(job, found, "The home of this project's agent");
    });
  }

  /** Stores a command with a sandbox of its own. */
  PromptRow command(Job job) {
    return persist(() ->
        start(job, lookUp(db -> find(db, job)), "One command in a copy of the agent's files"));
  }

  private PromptRow join(Job job, Found found) {
    return store.write(db -> {
      Admission.lock(db);
      SandboxRow sandbox =
          PromptTable.sandbox(db, job.caller().project()).orElseThrow(Overtaken::new);
      SandboxTable.lock(db, sandbox.id());
      if (SandboxTable.get(db, sandbox.id()).isOver()) {
        throw new Overtaken();
      }
      return accept(db, job, found, sandbox.id(), false);
    });
  }

  private PromptRow start(Job job, Found found, String goal) {
    ProjectId project = job.caller().project();
    List<PromptRow> stored = new ArrayList<>();
    var _ =
        sandboxes.begin(
            job.caller(),
            job.agent().sandbox(goal, found.snapshot()),
            (db, sandbox) -> {
              if (job.excerpt() != null) {
                if (PromptTable.sandbox(db, project).isPresent()
                    || !Memory.latest(db, project).equals(Optional.ofNullable(found.snapshot()))) {
                  throw new Overtaken();
                }
                PromptTable.setSandbox(db, project, sandbox);
              }
              stored.add(accept(db, job, found, sandbox, true));
            });
    return stored.getFirst();
  }

  private PromptRow accept(Sql db, Job job, Found found, SandboxId sandbox, boolean created) {
    if (earlier(db, job).isPresent()) {
      throw new Overtaken();
    }
    Caller caller = job.caller();
    ProcessId id = executions.accept(db, caller, sandbox, job.command(), job.timeout());
    Provisions.addSecrets(
        db, caller, sandbox, job.agent().secretsAmong(found.secrets()), context.now());
    PromptRow prompt =
        new PromptRow(
            id,
            caller.project(),
            sandbox,
            job.excerpt(),
            requireNonNull(caller.key()),
            created,
            created && found.snapshot() != null,
            null);
    PromptTable.insert(db, prompt);
    if (job.key() != null) {
      job.key().remember(db, id, context.now());
    }
    return prompt;
  }

  private Optional<PromptRow> earlier(Sql db, Job job) {
    return Optional.ofNullable(job.key())
        .flatMap(key -> key.earlier(db, context.now()))
        .map(id ->
            PromptTable.find(db, new ProcessId(id))
                .orElseThrow(() ->
                    new CubbyException(
                        ErrorCode.ENDED,
                        "That key made the prompt %s, whose sandbox has ended and been forgotten."
                            .formatted(id),
                        "Use a new key for a new prompt.")));
  }

  private static Found find(Sql db, Job job) {
    ProjectId project = job.caller().project();
    return new Found(
        PromptTable.sandbox(db, project).isPresent(),
        Memory.latest(db, project).orElse(null),
        SecretTable.all(db, project).stream().map(Secret::name).toList());
  }

  /** Taking a failure for "none" would start an agent that has forgotten everything. */
  private <T> T lookUp(Function<Sql, T> queries) {
    try {
      return store.read(queries);
    } catch (IllegalStateException e) {
      throw fault("The agent's sandbox and snapshot could not be looked up", e);
    }
  }

  private static PromptRow persist(Supplier<PromptRow> attempt) {
    for (int count = 0; count < ATTEMPTS; count++) {
      try {
        return attempt.get();
      } catch (Overtaken _) {
        LOG.debug("Another call changed the agent's sandbox first");
      } catch (IllegalStateException e) {
        throw fault("The request could not be recorded", e);
      }
    }
    throw new CubbyException(
        ErrorCode.BUSY,
        "Other calls keep starting and stopping the agent's sandbox, so nothing was started.",
        "Retry in a moment.");
  }

  private static CubbyException fault(String what, RuntimeException cause) {
    LOG.error(what, cause);
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        what + ", so nothing was started.",
        "Retry in a moment. If it fails again, the owner finds the cause in the server's log.",
        cause);
  }
}
