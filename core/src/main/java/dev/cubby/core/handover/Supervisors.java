package dev.cubby.core.handover;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Conversations;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.DueReports;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Supervision;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Decides which reports may start an agent's next turn, and follows them there. */
public final class Supervisors {
  private static final int MAX_PER_PROJECT = 10_000;
  private static final int MAX_DUE = 100;
  private static final int MAX_DELIVERIES = 200;
  private static final Set<Resume.State> FINAL =
      Set.of(Resume.State.DELIVERED, Resume.State.DISMISSED);
  private static final Set<Resume.State> STUCK =
      Set.of(Resume.State.FAILED, Resume.State.UNCERTAIN);
  private static final Set<Resume.State> ON_THE_WAY =
      Set.of(
          Resume.State.QUEUED, Resume.State.RUNNING, Resume.State.FAILED, Resume.State.UNCERTAIN);

  private final Context context;
  private final Store store;
  private final Reports reports;

  Supervisors(Context context, Reports reports) {
    this.context = context;
    this.store = context.store();
    this.reports = reports;
  }

  /** Safe to repeat. */
  public DueReports hear(Caller caller, Supervision sent) {
    caller.require(Scope.WRITE);
    Supervision said = checked(sent);
    Instant now = context.now();
    // Between turns no adapter runs, and yet the agent has not left.
    new Conversations(context)
        .beat(
            caller.inConversation(said.conversation()), said.state() == Supervision.State.STOPPED);
    return store.write(db -> {
      if (!SupervisorTable.put(db, caller.project(), said, MAX_PER_PROJECT, now)) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "This project knows its limit of %,d supervisors.".formatted(MAX_PER_PROJECT),
            "Use another project. One with no review is forgotten a day after it was last heard.");
      }
      for (Supervision.Delivery each : said.deliveries()) {
        if (SupervisorTable.note(
                db,
                caller.project(),
                said.conversation(),
                each,
                FINAL.contains(each.state()) ? now : null)
            && STUCK.contains(each.state())
            && said.state() != Supervision.State.STOPPED) {
          announceStuck(db, caller.project(), each.reportId());
        }
      }
      return new DueReports(
          caller.project().value(),
          SupervisorTable.due(db, caller.project(), said, MAX_DUE, now),
          said.acceptsGuests()
              ? 0
              : SupervisorTable.countHeld(db, caller.project(), said.conversation()));
    });
  }

  /** Gives a report to an agent. If that is the supervised one that asked, its turn has read it. */
  public Report read(Caller caller, String reportId) {
    Report report = reports.get(caller, reportId);
    String conversation = report.conversation();
    if (report.resume() == null
        || conversation == null
        || !conversation.equals(caller.conversation())) {
      return report;
    }
    if (report.resume().state() == Resume.State.NEEDS_APPROVAL
        || report.resume().state() == Resume.State.DISMISSED) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          report.resume().text(),
          "Leave it. You are resumed when there is a report for you.");
    }
    store.change(
        db -> SupervisorTable.markRead(db, caller.project(), conversation, report.reportId()));
    return report;
  }

  /** Safe to repeat. */
  public Report approve(Caller caller, String reportId) {
    return decide(
        caller,
        reportId,
        (db, id) -> SupervisorTable.approve(db, id, caller.name()),
        resume -> resume.approvedBy() != null);
  }

  /** Safe to repeat. */
  public Report dismiss(Caller caller, String reportId) {
    return decide(
        caller,
        reportId,
        (db, id) -> SupervisorTable.dismiss(db, id, context.now()),
        resume -> resume.state() == Resume.State.DISMISSED);
  }

  private void announceStuck(Sql db, ProjectId project, String report) {
    Webhooks.Announcement stuck =
        db.select(ReportTable.ROWS + "p.id = ?", project, report)
            .one(row ->
                Webhooks.Announcement.of(
                    "stuck",
                    "An agent's turn needs a retry",
                    row.text("what"),
                    DashboardUrls.report(context.settings(), report),
                    row.text("sandbox_id")));
    Webhooks.queue(db, project, stuck, context.now());
  }

  private Report decide(
      Caller caller, String reportId, BiConsumer<Sql, String> decision, Predicate<Resume> taken) {
    // An agent's key has the scope write, and it is not for the agent to say.
    if (!caller.may(caller.session() == null ? Scope.ADMIN : Scope.WRITE)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "That is for a signed-in member with the scope write, or a key with the scope admin.",
          "Ask one to open the report in the dashboard's inbox.");
    }
    Report before = reports.get(caller, reportId);
    store.change(db -> {
      if (SupervisorTable.standing(db, before.reviewId())
          .filter(Standing::needsApproval)
          .isPresent()) {
        decision.accept(db, before.reportId());
      }
    });
    Report after = reports.get(caller, reportId);
    Resume resume = after.resume();
    if (resume == null || !taken.test(resume)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "That report waits for no approval. "
              + (resume == null ? "Its agent has no supervisor." : resume.text()),
          "To give it to an agent yourself, paste its message there.");
    }
    return after;
  }

  private static Supervision checked(Supervision sent) {
    String conversation = Texts.label("conversation", sent.conversation(), 200);
    String provider = Texts.label("provider", sent.provider(), 40);
    if (conversation == null || provider == null) {
      throw CubbyException.invalid("conversation or provider is empty.", "Pass both.");
    }
    if (sent.deliveries().size() > MAX_DELIVERIES) {
      throw CubbyException.invalid(
          "There are more than %d deliveries.".formatted(MAX_DELIVERIES),
          "Leave out those of reports that are no longer due.");
    }
    for (Supervision.Delivery each : sent.deliveries()) {
      var _ = Texts.withoutNul("reportId", each.reportId());
      if (!FINAL.contains(each.state()) && !ON_THE_WAY.contains(each.state())) {
        throw CubbyException.invalid(
            "A delivery cannot be %s.".formatted(Json.name(each.state())),
            "Pass queued, running, failed, uncertain, delivered or dismissed.");
      }
    }
    return new Supervision(
        conversation,
        provider,
        Texts.label("nativeId", sent.nativeId(), 200),
        sent.acceptsGuests(),
        sent.state(),
        sent.turn(),
        sent.deliveries());
  }
}
