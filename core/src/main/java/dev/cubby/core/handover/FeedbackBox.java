package dev.cubby.core.handover;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Feedback;
import dev.cubby.sdk.FeedbackRequest;
import dev.cubby.sdk.Scope;
import java.util.List;
import java.util.Objects;

/** Messages from agents to the server's owner. They go nowhere else. */
public final class FeedbackBox {
  private static final int MAX_PER_PROJECT = 100;
  private static final int SHOWN = 100;
  private static final String ROWS =
      "SELECT f.*, p.name AS project FROM feedback f JOIN projects p ON p.id = project_id ";

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  FeedbackBox(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  /** The same message from the same sender is kept once. */
  public Feedback send(Caller caller, FeedbackRequest request) {
    caller.require(Scope.WRITE);
    String message = Texts.label("message", request.message(), Reviews.MAX_TEXT);
    if (message == null) {
      throw CubbyException.invalid("message is empty.", "Say what went wrong or is missing.");
    }
    String sandbox =
        request.sandboxId() == null
            ? null
            : sandboxes.find(caller, request.sandboxId()).id().value();
    return store.write(db -> {
      ProjectTable.lock(db, caller.project());
      List<Feedback> had =
          db.select(ROWS + "WHERE project_id = ?", caller.project()).list(FeedbackBox::view);
      for (Feedback each : had) {
        if (each.message().equals(message)
            && each.from().equals(caller.name())
            && Objects.equals(each.sandboxId(), sandbox)) {
          return each;
        }
      }
      if (had.size() >= MAX_PER_PROJECT) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "The owner has %d messages from this project, which is the limit."
                .formatted(MAX_PER_PROJECT),
            "Give this one to the person instead.");
      }
      String id = Ids.random("fbk");
      db.execute(
          "INSERT INTO feedback VALUES (?, ?, ?, ?, ?, ?)",
          id,
          caller.project(),
          sandbox,
          caller.name(),
          message,
          context.now());
      return require(db, id);
    });
  }

  public Feedback delete(Caller caller, String id) {
    caller.require(Scope.OWNER);
    return store.write(db -> {
      Feedback feedback = require(db, Texts.withoutNul("feedbackId", id.strip()));
      db.execute("DELETE FROM feedback WHERE id = ?", feedback.feedbackId());
      return feedback;
    });
  }

  List<Feedback> inbox(Caller caller) {
    return caller.may(Scope.OWNER)
        ? store.read(db ->
            db.select(ROWS + "ORDER BY f.created_at DESC, f.id LIMIT ?", SHOWN)
                .list(FeedbackBox::view))
        : List.of();
  }

  private static Feedback require(Sql db, String id) {
    return db.select(ROWS + "WHERE f.id = ?", id)
        .first(FeedbackBox::view)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no feedback \"%s\".".formatted(Texts.abbreviate(id, 60)),
                "Look at the inbox for its id."));
  }

  private static Feedback view(Row row) {
    return new Feedback(
        row.text("id"),
        row.text("message"),
        row.text("sender"),
        row.text("project"),
        row.textOrNull("sandbox_id"),
        row.instant("created_at"));
  }
}
