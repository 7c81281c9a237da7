package dev.cubby.sdk;

import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls on what passes between agents and people: reviews, reports, takeovers and feedback. */
public final class InboxClient {
  private static final Route REVIEWS = Route.of("/v1/reviews");
  private static final Route REPORTS = Route.of("/v1/reports");
  private static final Route TAKEOVERS = Route.of("/v1/takeovers");
  private static final Route FEEDBACK = Route.of("/v1/feedback");

  private final Transport transport;

  InboxClient(Transport transport) {
    this.transport = transport;
  }

  public Inbox get() {
    return transport.get(Route.of("/v1/inbox"), Inbox.class);
  }

  /** Returns once the review is answered, or {@code wait} is over. */
  public Review awaitReview(String reviewId, Duration wait) {
    return transport.get(REVIEWS.id("review", reviewId).with("waitSec", wait), wait, Review.class);
  }

  /** Ends its link. */
  public Review cancelReview(String reviewId) {
    return transport.deleteAgainIfLost(REVIEWS.id("review", reviewId), Review.class);
  }

  public ReportPage reports(@Nullable String cursor) {
    return transport.get(REPORTS.with("cursor", cursor), ReportPage.class);
  }

  public Report report(String reportId) {
    return transport.get(REPORTS.id("report", reportId), Report.class);
  }

  /** Close the result. */
  public InputStream screenshot(String reportId, int number) {
    return transport.download(REPORTS.id("report", reportId).slash("screenshots/" + number));
  }

  /** A claim whose answer is lost lapses, so the report is given out again. */
  public ReportClaim claim(ClaimRequest request) {
    return transport.post(REPORTS.slash("claim"), request, request.waitSec(), ReportClaim.class);
  }

  public Report acknowledge(String reportId, String claim) {
    return transport.postAgainIfLost(
        REPORTS.id("report", reportId).slash("acknowledge"),
        new Acknowledgement(claim),
        null,
        Report.class);
  }

  /** Lets a guest's report start its agent's next turn. Needs the scope admin. */
  public Report approve(String reportId) {
    return transport.postAgainIfLost(
        REPORTS.id("report", reportId).slash("approve"), Map.of(), null, Report.class);
  }

  /** Keeps a guest's report from its agent for good. Needs the scope admin. */
  public Report dismiss(String reportId) {
    return transport.postAgainIfLost(
        REPORTS.id("report", reportId).slash("dismiss"), Map.of(), null, Report.class);
  }

  /** For a program that resumes an agent. After 30 s without this call, it counts as offline. */
  public DueReports supervise(Supervision supervision) {
    return transport.postAgainIfLost(
        Route.of("/v1/supervisors"), supervision, null, DueReports.class);
  }

  public Takeover takeover(String takeoverId) {
    return transport.get(TAKEOVERS.id("takeover", takeoverId), Takeover.class);
  }

  public Takeover handBack(String takeoverId, @Nullable String message) {
    return transport.post(
        TAKEOVERS.id("takeover", takeoverId).slash("hand-back"),
        new HandBack(message),
        Takeover.class);
  }

  public Feedback sendFeedback(FeedbackRequest request) {
    return transport.post(FEEDBACK, request, Feedback.class);
  }

  /** Needs the scope owner. */
  public Feedback deleteFeedback(String feedbackId) {
    return transport.delete(FEEDBACK.id("feedback", feedbackId), Feedback.class);
  }
}
