package dev.cubby.core.prompt;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.execution.Escort;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.project.Keys;
import dev.cubby.core.project.LentTokens;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has prompts take turns, lends each a token, and then keeps the agent's files or ends their copy.
 */
public final class PromptEscort implements Escort {
  private static final Logger LOG = LoggerFactory.getLogger(PromptEscort.class);

  /** A token ends with its execution. Its own deadline is for when no server records that. */
  private static final Duration TOKEN_GRACE = Duration.ofSeconds(30);

  private final Context context;
  private final Store store;
  private final Keys keys;
  private final Sandboxes sandboxes;
  private final Memory memory;

  public PromptEscort(
      Context context,
      Keys keys,
      Sandboxes sandboxes,
      Checkpoints checkpoints,
      SnapshotKeeper keeper) {
    this.context = context;
    this.store = context.store();
    this.keys = keys;
    this.sandboxes = sandboxes;
    this.memory = new Memory(context, checkpoints, keeper);
  }

  @Override
  public Optional<String> whyWait(Sql db, ProcessId id) {
    int ahead = PromptTable.countAhead(db, id);
    return ahead == 0
        ? Optional.empty()
        : Optional.of("It waits for %s.".formatted(Texts.count(ahead, "earlier prompt")));
  }

  @Override
  public Outfit outfit(ProcessId id, Duration timeout) {
    return store
        .read(db -> PromptTable.find(db, id))
        .map(prompt -> outfit(prompt, timeout))
        .orElse(Outfit.NONE);
  }

  @Override
  public Optional<String> conclude(ProcessId id, Execution.State state) {
    PromptRow prompt = store.read(db -> PromptTable.find(db, id)).orElse(null);
    if (prompt == null) {
      return Optional.empty();
    }
    store.change(db -> LentTokens.revoke(db, id));
    if (prompt.excerpt() == null) {
      sandboxes.terminate(prompt.sandbox(), "Its command has ended.");
    } else if (state == Execution.State.SUCCEEDED && prompt.snapshot() == null) {
      return keepFiles(prompt);
    }
    return Optional.empty();
  }

  private Outfit outfit(PromptRow prompt, Duration timeout) {
    if (!keys.allows(prompt.key(), Scope.WRITE)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "The credential that sent it has been revoked, or may no longer write.",
          "Send it again with one that may.");
    }
    String token = LentTokens.random();
    Map<String, String> env =
        new HashMap<>(Agent.of(context.settings()).map(Agent::env).orElse(Map.of()));
    env.put("CUBBY_URL", ApiLine.URL);
    env.put("CUBBY_API_KEY", token);
    return new Outfit(
        env,
        db ->
            LentTokens.issue(
                db,
                prompt.project(),
                new LentTokens.Loan(prompt.id(), prompt.sandbox(), prompt.key()),
                token,
                context.vault().sealLent(db, prompt.project(), prompt.id(), token),
                context.now().plus(timeout).plus(TOKEN_GRACE)));
  }

  private Optional<String> keepFiles(PromptRow prompt) {
    try {
      memory.keep(prompt);
      return Optional.empty();
    } catch (CubbyException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e; // The next server takes it.
      }
      LOG.warn("No snapshot was taken after the prompt {}: {}", prompt.id(), e.getMessage());
      return Optional.of(
          "No snapshot was taken, so this turn's files end with the sandbox. %s %s"
              .formatted(e.getMessage(), e.next()));
    }
  }
}
