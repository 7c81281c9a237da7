package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.screen.LiveScreens;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.HandBack;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets an agent ask a person to use a sandbox's screen, and wait until they hand back. */
public final class Takeovers {
  private static final String ROWS =
      "SELECT o.*, s.name, s.ended_at FROM takeovers o JOIN sandboxes s ON s.id = sandbox_id WHERE"
          + " project_id = ? AND ";
  private static final String ABANDONED =
      """
      status = 'WAITING' AND EXISTS (
        SELECT 1 FROM sandboxes s WHERE s.id = sandbox_id AND (ended_at IS NOT NULL OR last_used_at <= ?))
      """;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  private record Earlier(String id, @Nullable String note, boolean waiting) {}

  Takeovers(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  /** A sandbox has one takeover at a time. A call with its note, or with none, resumes it. */
  public Takeover ask(Caller caller, String reference, TakeoverRequest request) {
    caller.require(Scope.WRITE);
    Duration wait = Times.wait(context.settings(), request.waitSec());
    String note = Texts.label("note", request.note(), Reviews.MAX_TEXT);
    String id =
        request.takeoverId() == null
            ? begin(caller, reference, note)
            : resume(caller, request.takeoverId());
    Takeover takeover =
        context
            .hints()
            .await(id, wait, () -> get(caller, id), now -> now.status() != Takeover.Status.WAITING);
    if (takeover.status() != Takeover.Status.WAITING) {
      store.change(db ->
          db.execute(
              """
              UPDATE takeovers SET returned_after = (SELECT MAX(ordinal) FROM steps WHERE sandbox_id = takeovers.sandbox_id)
              WHERE id = ?
              """,
              id));
    }
    return takeover;
  }

  public Takeover get(Caller caller, String typed) {
    String id = Texts.withoutNul("takeoverId", typed.strip());
    return store
        .read(db -> db.select(ROWS + "o.id = ?", caller.project(), id).first(this::view))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no takeover \"%s\" in this project.".formatted(Texts.abbreviate(id, 60)),
                "Use the link or the takeoverId exactly as it was returned."));
  }

  public Takeover handBack(Caller caller, String id, HandBack request) {
    caller.require(Scope.WRITE);
    String message = Texts.label("message", request.message(), Reviews.MAX_TEXT);
    Takeover takeover = get(caller, id);
    if (takeover.status() == Takeover.Status.WAITING) {
      store.change(db -> {
        SandboxTable.lock(
            db, new SandboxId(takeover.sandboxId())); // As a new note does, and first.
        if (db.execute(
                "UPDATE takeovers SET status = 'HANDED_BACK', message = ?, handed_back_by = ? WHERE"
                    + " id = ? AND status = 'WAITING'",
                message,
                caller.name(),
                takeover.takeoverId())
            > 0) {
          Timeline.note(
              db,
              new SandboxId(takeover.sandboxId()),
              NewStep.done(NewStep.Kind.ANSWER, caller.name(), "Hand back").withNote(message),
              context.now());
        }
      });
      context.hints().changed(takeover.takeoverId());
    }
    Takeover now = get(caller, id);
    if (!caller.name().equals(now.handedBackBy()) || !Objects.equals(message, now.message())) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "This takeover was over already, so your message was not sent.",
          "Give it to the agent yourself.");
    }
    return now;
  }

  public void runTimers() {
    Instant since = context.now().minus(context.settings().get(Settings.TAKEOVER_IDLE));
    if (store.read(
        db ->
            db.select("SELECT EXISTS (SELECT 1 FROM takeovers WHERE " + ABANDONED + ")", since)
                .one(Row::asFlag))) {
      store.change(
          db -> db.execute("UPDATE takeovers SET status = 'EXPIRED' WHERE " + ABANDONED, since));
    }
  }

  List<Takeover> waiting(Caller caller) {
    return store.read(db ->
        db.select(
                ROWS + "o.status = 'WAITING' AND ended_at IS NULL ORDER BY o.created_at DESC",
                caller.project())
            .list(this::view));
  }

  private String begin(Caller caller, String reference, @Nullable String note) {
    SandboxRow sandbox = sandboxes.use(caller, reference).row();
    LiveScreens.requireScreen(sandbox);
    Instant now = context.now();
    return store.write(db -> {
      SandboxTable.touch(db, sandbox.id(), caller, now); // Which locks its row.
      Optional<Earlier> earlier = earlier(db, caller, sandbox.id());
      if (earlier.isPresent() && (note == null || note.equals(earlier.get().note()))) {
        return earlier.get().id();
      }
      // A person may be at the screen already, so one that waits keeps its link.
      String id =
          earlier.filter(Earlier::waiting).map(Earlier::id).orElseGet(() -> Ids.random("tko"));
      db.execute(
          "UPDATE takeovers SET latest = FALSE WHERE sandbox_id = ? AND latest", sandbox.id());
      db.execute(
          """
          INSERT INTO takeovers (id, sandbox_id, status, note, asked_by, created_at) VALUES (?, ?, 'WAITING', ?, ?, ?)
          ON CONFLICT (id) DO UPDATE SET note = excluded.note, asked_by = excluded.asked_by, latest = TRUE
          """,
          id,
          sandbox.id(),
          note,
          caller.name(),
          now);
      StepTable.add(
          db,
          sandbox.id(),
          NewStep.done(NewStep.Kind.TAKEOVER, caller.name(), "Ask a person to take over")
              .withNote(note),
          now);
      Webhooks.queue(
          db,
          caller.project(),
          Webhooks.Announcement.of(
              "takeover",
              "An agent needs you: " + Timeline.title(sandbox),
              requireNonNullElse(note, "Take over its screen."),
              DashboardUrls.takeover(context.settings(), id),
              sandbox.id().value()),
          now);
      return id;
    });
  }

  /**
   * The takeover that the caller may still be asking about. A reply can be lost, so only a step of
   * theirs after it shows that they have had the answer.
   */
  private static Optional<Earlier> earlier(Sql db, Caller caller, SandboxId sandbox) {
    return db.select(
            """
            SELECT * FROM takeovers o WHERE sandbox_id = ? AND latest AND status <> 'EXPIRED' AND NOT EXISTS (
              SELECT 1 FROM steps s WHERE s.sandbox_id = o.sandbox_id AND ordinal > returned_after AND actor = ?)
            """,
            sandbox,
            caller.name())
        .first(row ->
            new Earlier(
                row.text("id"), row.textOrNull("note"), row.text("status").equals("WAITING")));
  }

  private String resume(Caller caller, String id) {
    Takeover takeover = get(caller, id);
    if (takeover.status() == Takeover.Status.WAITING) {
      store.change(
          db -> SandboxTable.touch(db, new SandboxId(takeover.sandboxId()), caller, context.now()));
    }
    return takeover.takeoverId();
  }

  private Takeover view(Row row) {
    Takeover.Status stored = Takeover.Status.valueOf(row.text("status"));
    SandboxId sandbox = new SandboxId(row.text("sandbox_id"));
    return new Takeover(
        row.text("id"),
        stored == Takeover.Status.WAITING && row.numberOrNull("ended_at") != null
            ? Takeover.Status.EXPIRED
            : stored,
        DashboardUrls.takeover(context.settings(), row.text("id")),
        row.textOrNull("message"),
        row.textOrNull("handed_back_by"),
        row.textOrNull("note"),
        sandbox.value(),
        row.textOrNull("name"),
        row.text("asked_by"),
        row.instant("created_at"),
        DashboardUrls.sandbox(context.settings(), sandbox));
  }
}
