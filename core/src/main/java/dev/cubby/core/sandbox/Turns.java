package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.DeadServers;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets an exclusive sandbox do one job at a time. A sandbox in which a turn is held is not idle.
 */
public final class Turns {
  /** A caller that has just hung up may be back before the server has noticed. */
  private static final Duration GRACE = Duration.ofMillis(300);

  private final Context context;

  /** Ends a turn. Safe to repeat. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  public Turns(Context context) {
    this.context = context;
  }

  /**
   * Takes a turn if the sandbox is exclusive. It ends with this server at the latest.
   *
   * @param job such as "a transfer"
   * @throws CubbyException {@code BUSY}
   */
  public Turn takeIfExclusive(SandboxRow sandbox, String job) {
    return sandbox.rules().exclusive() ? take(sandbox, job) : () -> {};
  }

  /** Likewise in any sandbox. One that is not exclusive is never busy. */
  public Turn take(SandboxRow sandbox, String job) {
    String id = Ids.randomText(20);
    awaitFree(sandbox);
    context.store().change(db -> insert(db, sandbox, id, job, context.holder()));
    return () -> end(sandbox.id(), id);
  }

  private void end(SandboxId sandbox, String id) {
    context
        .store()
        .settle(db -> {
          SandboxTable.touch(db, sandbox, context.now());
          release(db, id);
        });
    context.hints().changed(sandbox);
  }

  /** Gives the job that holds an exclusive sandbox a moment to end. */
  public void awaitFree(SandboxRow sandbox) {
    if (sandbox.rules().exclusive()) {
      context
          .hints()
          .await(
              sandbox.id(),
              GRACE,
              () -> context.store().read(db -> holder(db, sandbox)),
              Optional::isEmpty);
    }
  }

  /** Takes a turn that outlasts this server, until it is {@link #release}d. */
  public static void takeLasting(Sql db, SandboxRow sandbox, String id, String job) {
    insert(db, sandbox, id, job, null);
  }

  public static void release(Sql db, String id) {
    db.execute("DELETE FROM turns WHERE id = ?", id);
  }

  /**
   * Throws {@code BUSY} if an exclusive sandbox has a job. That stays true only under its row's
   * lock.
   */
  public static void requireFree(Sql db, SandboxRow sandbox) {
    Optional<String> job = sandbox.rules().exclusive() ? holder(db, sandbox) : Optional.empty();
    if (job.isPresent()) {
      throw new CubbyException(
          ErrorCode.BUSY,
          "Sandbox %s is busy with %s, and takes one job at a time."
              .formatted(sandbox.id(), job.get()),
          "Retry once that has ended, or use another sandbox.");
    }
  }

  /** Ends the turns that this server held before it was restarted. */
  public void recover() {
    abandon(context.holder());
  }

  public void collect() {
    context
        .store()
        .read(db -> DeadServers.besides(db, context.holder(), context.now()))
        .forEach(this::abandon);
  }

  private void abandon(String server) {
    context.store().change(db -> db.execute("DELETE FROM turns WHERE server = ?", server));
  }

  private static void insert(
      Sql db, SandboxRow sandbox, String id, String job, @Nullable String server) {
    SandboxTable.lock(db, sandbox.id());
    requireFree(db, sandbox);
    db.execute("INSERT INTO turns VALUES (?, ?, ?, ?)", id, sandbox.id(), job, server);
  }

  private static Optional<String> holder(Sql db, SandboxRow sandbox) {
    return db.select("SELECT job FROM turns WHERE sandbox_id = ? LIMIT 1", sandbox.id())
        .first(Row::asText)
        .or(() ->
            db.select(
                    """
                    SELECT id FROM processes WHERE sandbox_id = ?
                    AND NOT drained AND status = 'RUNNING' AND NOT background LIMIT 1
                    """,
                    sandbox.id())
                .first(row -> "the command " + row.asText()));
  }
}
