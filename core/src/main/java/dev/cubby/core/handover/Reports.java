package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.paging.Position;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Acknowledgement;
import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.ReportClaim;
import dev.cubby.sdk.ReportPage;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads reports, and gives each to one consumer at a time until one acknowledges it. */
public final class Reports {
  /** The hint that there is a new report. */
  static final String ARRIVED = "a report has arrived";

  private static final int PAGE = 20;
  private static final Duration LEASE = Duration.ofMinutes(5);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  /** A screenshot's content, which was checked to be a picture of that type. */
  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  public record Image(String type, byte[] bytes) {}

  Reports(Context context, Sandboxes sandboxes) {
    this.sandboxes = sandboxes;
    this.context = context;
    this.store = context.store();
  }

  public Report get(Caller caller, String typed) {
    String id = Texts.withoutNul("reportId", typed.strip());
    return select("p.id = ?", caller.project(), id).stream()
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no report \"%s\" in this project.".formatted(Texts.abbreviate(id, 60)),
                "Pass the reportId that the review returned once it was answered."));
  }

  public ReportPage list(Caller caller, @Nullable String cursor) {
    Position after = Position.parse(cursor);
    List<Report> reports =
        select(
            "(p.created_at, p.id) < (?, ?) ORDER BY p.created_at DESC, p.id DESC LIMIT ?",
            caller.project(),
            after.rank(),
            after.id(),
            PAGE + 1);
    Report last = reports.size() > PAGE ? reports.get(PAGE - 1) : null;
    return new ReportPage(
        reports.stream().limit(PAGE).toList(),
        last == null ? null : new Position(last.createdAt(), last.reportId()).cursor());
  }

  public Image screenshot(Caller caller, String reportId, String number) {
    Report report = get(caller, reportId);
    return store
        .read(db ->
            ReportTable.image(
                db, report.reportId(), number.matches("\\d{1,4}") ? Integer.parseInt(number) : 0))
        .orElseThrow(() ->
            CubbyException.notFound(
                "That report has %s."
                    .formatted(Texts.count(report.screenshots().size(), "screenshot")),
                "They are numbered from 1."));
  }

  public ReportClaim claim(Caller caller, ClaimRequest request) {
    caller.require(Scope.WRITE);
    Duration lease =
        requireNonNullElse(
            Times.deadline("leaseSec", request.leaseSec(), Duration.ofSeconds(1)), LEASE);
    Duration wait = Times.wait(context.settings(), requireNonNullElse(request.waitSec(), 0.0));
    String conversation = Texts.label("conversation", request.conversation(), 200);
    String typed = Texts.label("sandboxId", request.sandboxId(), 100);
    // A report outlasts the record of its sandbox, so an id is taken as it is.
    String sandbox =
        typed == null || Ids.isValid(SandboxId.PREFIX, typed)
            ? typed
            : sandboxes.find(caller, typed).id().value();
    String claim = Ids.randomText(32);
    return context
        .hints()
        .await(
            ARRIVED,
            wait,
            () -> take(caller, conversation, sandbox, claim, lease),
            Optional::isPresent)
        .map(id -> new ReportClaim(claim, get(caller, id)))
        .orElseGet(() -> new ReportClaim(null, null));
  }

  /** Safe to repeat. */
  public Report acknowledge(Caller caller, String reportId, Acknowledgement acknowledgement) {
    caller.require(Scope.WRITE);
    String id = get(caller, reportId).reportId();
    if (!store.write(
        db -> ReportTable.acknowledge(db, id, acknowledgement.claim().strip(), context.now()))) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "That is not the report's latest claim. Yours may have lapsed, and another have been"
              + " made.",
          "Leave the report to its present holder, or claim again.");
    }
    return get(caller, id);
  }

  private Optional<String> take(
      Caller caller,
      @Nullable String conversation,
      @Nullable String sandbox,
      String claim,
      Duration lease) {
    while (true) {
      Instant now = context.now();
      Optional<String> next =
          store.read(db -> ReportTable.claimable(db, caller.project(), conversation, sandbox, now));
      if (next.isEmpty()
          || store.write(db -> ReportTable.claim(db, next.get(), claim, now, now.plus(lease)))) {
        return next;
      }
    }
  }

  private List<Report> select(String condition, Object... values) {
    return store.read(
        db -> db.select(ReportTable.ROWS + condition, values).list(row -> view(db, row)));
  }

  private Report view(Sql db, Row row) {
    String id = row.text("id");
    List<Report.Screenshot> screenshots = ReportTable.screenshots(db, id);
    Report.Verdict verdict = Report.Verdict.valueOf(row.text("status"));
    List<LogEntry> errors = List.of(row.json("page_errors", LogEntry[].class));
    ReviewRow.Reply reply =
        new ReviewRow.Reply(
            id, row.textOrNull("notes"), row.textOrNull("author"), row.flag("signed_in"));
    Instant claimedUntil = row.instant("claimed_until");
    return new Report(
        id,
        verdict,
        reply.notes(),
        reply.author(),
        reply.signedIn(),
        screenshots,
        errors,
        row.text("review_id"),
        row.text("what"),
        row.text("sandbox_id"),
        row.textOrNull("conversation"),
        row.instant("created_at"),
        claimedUntil.isAfter(context.now()) ? claimedUntil : null,
        row.instantOrNull("acknowledged_at"),
        SupervisorTable.standing(db, row.text("review_id"))
            .map(standing -> standing.view(context.now()))
            .orElse(null),
        ReportMessage.of(
            row.text("sandbox_id"), row.text("what"), verdict, reply, screenshots, errors.size()),
        DashboardUrls.report(context.settings(), id));
  }
}
