package dev.cubby.core.execution;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Execution;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Work around the executions that Cubby makes of callers' requests. It is asked about every
 * execution, perhaps by two servers at once, and passes over those that are not its own.
 */
public interface Escort {
  /**
   * What a command is given as it starts.
   *
   * @param alongside runs in the transaction that starts it, so at most once
   */
  record Outfit(Map<String, String> env, Consumer<Sql> alongside) {
    public static final Outfit NONE = new Outfit(Map.of(), _ -> {});
  }

  /** Why a queued execution must not begin yet. Once empty, it stays so. */
  Optional<String> whyWait(Sql db, ProcessId id);

  /** If this throws, the execution fails. */
  Outfit outfit(ProcessId id, Duration timeout);

  /**
   * Called before its end is recorded; again if that could not be.
   *
   * @return what its reason should add
   */
  Optional<String> conclude(ProcessId id, Execution.State state);
}
