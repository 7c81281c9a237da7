package dev.cubby.core.file;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.path.PathChange;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries a call on a polled watch, through the store, to the server that holds the watch. */
final class WatchErrands {
  private static final Duration PATIENCE = Duration.ofSeconds(35);
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(30);

  private final Context context;
  private final Store store;

  /** A poll, or with {@code ending} the watch's end. */
  record Errand(SandboxId sandbox, String watch, boolean ending) {}

  private record Answer(List<PathChange> changes, @Nullable Problem problem) {}

  WatchErrands(Context context) {
    this.context = context;
    this.store = context.store();
  }

  /** Empty if that server is dead, or does not answer. */
  Optional<List<PathChange>> send(String server, Errand errand) {
    String id = Ids.randomText(20);
    int sent =
        store.write(db ->
            db.execute(
                "INSERT INTO watch_errands (id, sandbox_id, errand, server) SELECT ?, ?, ?, name"
                    + " FROM servers WHERE name = ? AND alive_until > ?",
                id,
                errand.sandbox(),
                Json.MAPPER.writeValueAsString(errand),
                server,
                context.now()));
    if (sent == 0) {
      return Optional.empty();
    }
    context.hints().changed(subject(server));
    try {
      return context
          .hints()
          .await(id, PATIENCE, () -> store.read(db -> answer(db, id)), Optional::isPresent)
          .map(answer -> {
            if (answer.problem() != null) {
              throw new CubbyException(answer.problem());
            }
            return answer.changes();
          });
    } finally {
      store.settle(db -> db.execute("DELETE FROM watch_errands WHERE id = ?", id));
    }
  }

  /** Waits a while for errands, and begins them. For one thread. */
  void serve(Function<Errand, List<PathChange>> work) {
    List<Map.Entry<String, Errand>> waiting =
        context
            .hints()
            .await(
                subject(context.holder()),
                LOOK_AGAIN,
                () -> store.read(this::waiting),
                errands -> !errands.isEmpty());
    for (Map.Entry<String, Errand> each : waiting) {
      store.change(
          db -> db.execute("UPDATE watch_errands SET server = NULL WHERE id = ?", each.getKey()));
      context.background().execute(() -> run(each.getKey(), () -> work.apply(each.getValue())));
    }
  }

  private void run(String id, Supplier<List<PathChange>> work) {
    Answer answer;
    try {
      answer = new Answer(work.get(), null);
    } catch (CubbyException e) {
      answer = new Answer(List.of(), e.problem());
    }
    String json = Json.MAPPER.writeValueAsString(answer);
    store.change(db -> db.execute("UPDATE watch_errands SET answer = ? WHERE id = ?", json, id));
    context.hints().changed(id);
  }

  private List<Map.Entry<String, Errand>> waiting(Sql db) {
    return db.select("SELECT id, errand FROM watch_errands WHERE server = ?", context.holder())
        .list(row -> Map.entry(row.text("id"), row.json("errand", Errand.class)));
  }

  private static Optional<Answer> answer(Sql db, String id) {
    return db.select("SELECT answer FROM watch_errands WHERE id = ? AND answer IS NOT NULL", id)
        .first(row -> row.json("answer", Answer.class));
  }

  private static String subject(String server) {
    return "errands for " + server;
  }
}
