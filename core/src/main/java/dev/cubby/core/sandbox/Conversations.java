package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;

/** Knows which adapters are still there. */
public final class Conversations {
  private static final Duration SILENCE = Duration.ofSeconds(45);
  private static final int MAX_PER_PROJECT = 10_000;

  private final Context context;

  public Conversations(Context context) {
    this.context = context;
  }

  /** It is no activity in any sandbox. A reader's counts for nothing, since it acts in none. */
  public void beat(Caller caller, boolean last) {
    if (caller.conversation() == null || !caller.may(Scope.WRITE)) {
      return;
    }
    Instant until = last ? context.now() : context.now().plus(SILENCE);
    context
        .store()
        .change(db ->
            db.execute(
                """
                INSERT INTO conversations SELECT ?, ?, ?
                WHERE (SELECT COUNT(*) FROM conversations WHERE project_id = ? AND id <> ?) < ?
                ON CONFLICT (project_id, id) DO UPDATE SET alive_until = excluded.alive_until
                """,
                caller.project(),
                caller.conversation(),
                until,
                caller.project(),
                caller.conversation(),
                MAX_PER_PROJECT));
  }

  /** By then, the sandboxes of a conversation are idle or another's. */
  public void collect() {
    context
        .store()
        .change(db ->
            db.execute(
                "DELETE FROM conversations WHERE alive_until < ?",
                context.now().minus(Views.IDLE)));
  }

  boolean hasLeft(ProjectId project, String conversation) {
    return context
        .store()
        .read(db ->
            db.select(
                    "SELECT EXISTS (SELECT 1 FROM conversations WHERE project_id = ? AND id = ? AND"
                        + " alive_until <= ?)",
                    project,
                    conversation,
                    context.now())
                .one(Row::asFlag));
  }
}
