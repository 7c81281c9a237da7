package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.artifact.Picture;
import dev.cubby.core.call.Context;
import dev.cubby.core.http.Duplex;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.link.Links;
import dev.cubby.core.member.Credential;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.service.GuestKeys;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogQuery;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.Scope;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What whoever has a review's link can do: see that one review, try its subject, and answer it
 * once.
 */
public final class SharedReviews {
  private static final int MAX_NOTES = 10_000;
  private static final int MAX_SCREENSHOTS = 6;
  private static final int MAX_SCREENSHOT_BYTES = 600 << 10;
  private static final int MAX_PAGE_ERRORS = 20;
  private static final String STRANGER = "a reviewer";

  private final Context context;
  private final Store store;
  private final Reviews reviews;
  private final Reports reports;
  private final Handovers.Needs needs;

  SharedReviews(Context context, Reviews reviews, Reports reports, Handovers.Needs needs) {
    this.context = context;
    this.store = context.store();
    this.reviews = reviews;
    this.reports = reports;
    this.needs = needs;
  }

  /** Looking wakes nothing. {@code session} is that of the browser, if it has one. */
  public SharedReview describe(String token, @Nullable Credential session) {
    ReviewRow review = require(token);
    boolean live =
        review.isPending()
            && store
                .read(db -> SandboxTable.find(db, review.sandbox()))
                .filter(row -> !row.isOver())
                .isPresent();
    String appUrl = live ? appUrl(review) : null;
    String notice = null;
    if (review.isPending() && !live) {
      notice = "The sandbox has ended, so there is nothing to try. You can still send your notes.";
    } else if (live && review.subject() == Review.Subject.WEB && appUrl == null) {
      notice = "This link does not open the app at present. You can still send your notes.";
    }
    Resume resume = reviews.resume(review);
    return new SharedReview(
        review.status(),
        review.what(),
        review.subject(),
        appUrl,
        notice,
        live && review.screenStandsIn() ? Subjects.WHY_SCREEN : null,
        reviews.shareUrl(review),
        review.expiresAt(),
        member(review, session).orElse(null),
        review.reply() == null
            ? null
            : reports.get(as(review, STRANGER, Scope.READ), review.reply().reportId()).message(),
        resume == null
            ? null
            : new Resume(resume.state(), resume.text(), resume.provider(), null, null));
  }

  /** The sandbox's screen, with its mouse and keyboard, for as long as the review is pending. */
  public Duplex screen(String token, @Nullable Credential session) {
    ReviewRow review = require(token);
    if (!review.isPending() || review.subject() != Review.Subject.BOX) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This link does not open the screen, or no longer does.",
          "Ask for a new review.");
    }
    return needs
        .liveScreens()
        .open(
            as(review, member(review, session).orElse(STRANGER), Scope.WRITE),
            review.sandbox().value(),
            true,
            () -> linked(review.id()).filter(ReviewRow::isPending).isPresent());
  }

  /** Sending the same answer again, as after a lost reply, changes nothing. */
  public SharedReview answer(String token, @Nullable Credential session, Answer answer) {
    ReviewRow review = require(token);
    Optional<String> member = member(review, session);
    ReviewRow.Reply reply =
        new ReviewRow.Reply(
            Ids.random("rpt"),
            Texts.label(
                "notes",
                answer.notes() == null ? null : answer.notes().replace("\r\n", "\n"),
                MAX_NOTES),
            member.orElseGet(() ->
                Texts.label(
                    "author",
                    answer.author() == null
                        ? null
                        : answer.author().replaceAll("[\\s\\p{Cc}\\p{Z}]+", " "),
                    80)),
            member.isPresent());
    List<ReportTable.NewScreenshot> screenshots =
        check(requireNonNullElse(answer.screenshots(), List.of()));
    boolean approved = answer.verdict() == Report.Verdict.APPROVED;
    if (!approved && reply.notes() == null && screenshots.isEmpty()) {
      throw CubbyException.invalid(
          "The agent would not know what to change.", "Add a note or a screenshot.");
    }
    Review.Status status = approved ? Review.Status.APPROVED : Review.Status.CHANGES_REQUESTED;
    List<LogEntry> errors = pageErrors(review);
    store.change(db -> {
      if (ReviewTable.close(db, review, status)) {
        requireRoom(db, review.project(), screenshots);
        ReportTable.add(db, review.id(), reply, screenshots, errors, context.now());
        boolean held =
            SupervisorTable.standing(db, review.id()).filter(Standing::needsApproval).isPresent();
        if (held) {
          askForApproval(db, review, reply);
        }
        NewStep step =
            NewStep.done(
                NewStep.Kind.ANSWER,
                member.orElse(STRANGER),
                approved ? "Approve" : "Ask for changes");
        Timeline.note(
            db,
            review.sandbox(),
            // The agent reads the timeline.
            step.withNote(
                held || reply.notes() == null ? null : Texts.abbreviate(reply.notes(), 1000)),
            context.now());
      }
    });
    context.hints().changed(review.id());
    context.hints().changed(Reports.ARRIVED);
    ReviewRow now = require(token);
    ReviewRow.Reply stored = now.reply();
    if (now.status() != status
        || stored == null
        || !stored.readsAs(reply)
        || !store.read(db -> ReportTable.hasScreenshots(db, stored.reportId(), screenshots))) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Somebody has answered this review meanwhile, so your answer was not sent.",
          "Copy your notes, and give them to the agent yourself.");
    }
    return describe(token, session);
  }

  private void askForApproval(Sql db, ReviewRow review, ReviewRow.Reply reply) {
    Webhooks.queue(
        db,
        review.project(),
        Webhooks.Announcement.of(
            "approval",
            "A guest's answer waits for approval",
            review.what(),
            DashboardUrls.report(context.settings(), reply.reportId()),
            review.sandbox().value()),
        context.now());
  }

  private ReviewRow require(String token) {
    return linked(needs.links().unseal(Links.Purpose.REVIEW, token))
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.ENDED,
                "This review has expired, or was withdrawn.",
                "Ask the agent for a new one."));
  }

  /** The review, while its link works. */
  private Optional<ReviewRow> linked(String id) {
    return store
        .read(db -> ReviewTable.find(db, id, context.now()))
        .filter(review ->
            review.expiresAt().isAfter(context.now())
                && review.status() != Review.Status.CANCELLED
                && needs.keys().allows(review.askerKey(), Scope.WRITE));
  }

  private Optional<String> member(ReviewRow review, @Nullable Credential session) {
    return Optional.ofNullable(session)
        .flatMap(credential -> needs.signIns().callerIn(credential, review.project()))
        .map(Caller::name);
  }

  private @Nullable String appUrl(ReviewRow review) {
    String key = review.guestKey();
    return key == null
        ? null
        : store
            .read(db -> GuestKeys.find(db, key, context.now()))
            .map(service -> needs.urls().of(service, key))
            .orElse(null);
  }

  private List<LogEntry> pageErrors(ReviewRow review) {
    if (store.read(db -> SandboxTable.find(db, review.sandbox())).isEmpty()) {
      return List.of();
    }
    LogQuery query =
        new LogQuery(review.sandbox().value(), review.createdAt().toString(), "page", null, null);
    return needs.logs().errors(as(review, STRANGER, Scope.READ), query).entries().stream()
        .filter(entry -> entry.source() == LogEntry.Source.PAGE)
        .limit(MAX_PAGE_ERRORS)
        .toList();
  }

  private void requireRoom(Sql db, ProjectId project, List<ReportTable.NewScreenshot> screenshots) {
    long limit = context.settings().get(Settings.REVIEW_SCREENSHOT_BYTES);
    long adding = screenshots.stream().mapToLong(each -> each.image().length).sum();
    if (adding > 0 && ReportTable.screenshotBytes(db, project) + adding > limit) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "This project's reports hold their limit of %s in screenshots."
              .formatted(Texts.bytes(limit)),
          "Send your notes without them. The owner can raise review.max-bytes.");
    }
  }

  private static List<ReportTable.NewScreenshot> check(List<Answer.Screenshot> sent) {
    if (sent.size() > MAX_SCREENSHOTS
        || sent.stream().anyMatch(each -> each.image().length > MAX_SCREENSHOT_BYTES)) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A report takes %d screenshots of up to %s."
              .formatted(MAX_SCREENSHOTS, Texts.bytes(MAX_SCREENSHOT_BYTES)),
          "Send fewer or smaller ones.");
    }
    return sent.stream()
        .map(each ->
            new ReportTable.NewScreenshot(
                Texts.label("A screenshot's note", each.note(), 1000),
                Picture.of(each.image())
                    .orElseThrow(() ->
                        CubbyException.invalid(
                            "A screenshot is no whole picture of at most 8,000 pixels a side.",
                            "Send a PNG, JPEG, GIF or WebP."))
                    .type(),
                each.image()))
        .toList();
  }

  /**
   * For the few calls that Cubby makes on the link's behalf. The sandbox stays its conversation's.
   */
  private static Caller as(ReviewRow review, String name, Scope scope) {
    return new Caller(review.project(), name, scope, review.conversation());
  }
}
