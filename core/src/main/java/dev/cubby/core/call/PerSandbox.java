package dev.cubby.core.call;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** Does one kind of work for each sandbox that is owed it, so that a slow one holds up no other. */
public final class PerSandbox {
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(30);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private final Context context;
  private final String hint;
  private final Function<Sql, List<SandboxId>> owed;
  private final Consumer<SandboxId> work;
  private final Set<SandboxId> busy = ConcurrentHashMap.newKeySet();

  public PerSandbox(
      Context context, String hint, Function<Sql, List<SandboxId>> owed, Consumer<SandboxId> work) {
    this.context = context;
    this.hint = hint;
    this.owed = owed;
    this.work = work;
  }

  /** Waits a while for work, and begins it. For one thread. */
  public void run() {
    for (SandboxId id :
        context.hints().await(hint, LOOK_AGAIN, this::waiting, ids -> !ids.isEmpty())) {
      busy.add(id);
      context.background().execute(() -> workFor(id));
    }
  }

  private List<SandboxId> waiting() {
    return context.store().read(owed).stream().filter(id -> !busy.contains(id)).toList();
  }

  private void workFor(SandboxId id) {
    try {
      work.accept(id);
    } catch (RuntimeException e) {
      LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
      throw e;
    } finally {
      busy.remove(id);
      context.hints().changed(id);
      context.hints().changedHere(hint);
    }
  }
}
