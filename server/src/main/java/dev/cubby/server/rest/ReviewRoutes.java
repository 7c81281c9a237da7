package dev.cubby.server.rest;

import dev.cubby.core.handover.Answer;
import dev.cubby.core.handover.Handovers;
import dev.cubby.core.handover.Reports;
import dev.cubby.core.handover.Reviews;
import dev.cubby.core.handover.SharedReview;
import dev.cubby.core.handover.SharedReviews;
import dev.cubby.core.handover.Supervisors;
import dev.cubby.core.member.Credential;
import dev.cubby.sdk.Acknowledgement;
import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.DueReports;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.ReportClaim;
import dev.cubby.sdk.ReportPage;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Supervision;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;

/** The routes of reviews and their reports. */
final class ReviewRoutes {
  private ReviewRoutes() {}

  record Patience(@Doc("Seconds to wait for the answer (default 0).") @Nullable Double waitSec) {}

  static List<Route> of(Handovers handovers, ServerWebSocketContainer webSockets) {
    return Stream.of(
            reviews(handovers.reviews()),
            shared(handovers.shared(), webSockets),
            reports(handovers.reports()),
            supervision(handovers.supervisors()))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Route> reviews(Reviews reviews) {
    return List.of(
        Route.of(
                "POST /v1/sandboxes/{id}/reviews",
                "askForReview",
                "Hand the work to a person, and wait for their answer. A repeat waits for the same"
                    + " review.")
            .body(ReviewRequest.class)
            .returns(
                Review.class,
                call -> reviews.ask(call.caller(), call.sandbox(), call.body(ReviewRequest.class))),
        Route.of(
                "GET /v1/reviews/{reviewId}",
                "getReview",
                "Describe a review, or wait for its answer.")
            .query(Patience.class)
            .returns(
                Review.class,
                call ->
                    reviews.get(
                        call.caller(),
                        call.path("reviewId"),
                        call.query(Patience.class).waitSec())),
        Route.of(
                "DELETE /v1/reviews/{reviewId}",
                "cancelReview",
                "Withdraw a pending review, which ends its link. Safe to repeat.")
            .returns(Review.class, call -> reviews.cancel(call.caller(), call.path("reviewId"))));
  }

  private static List<Route> shared(SharedReviews shared, ServerWebSocketContainer webSockets) {
    return List.of(
        Route.of(
                "GET /v1/shared/{token}",
                "getSharedReview",
                "Describe the review that a share link opens.")
            .access(Route.Access.OPEN)
            .returns(
                SharedReview.class,
                call -> shared.describe(call.path("token"), call.sessionOrNull())),
        Route.of(
                "POST /v1/shared/{token}/answer",
                "answerReview",
                "Approve, or ask for changes. With a member's session, the report is signed.")
            .access(Route.Access.OPEN)
            .body(Answer.class)
            .returns(
                SharedReview.class,
                call -> {
                  var _ =
                      shared.describe(
                          call.path("token"),
                          null); // So that no picture is read for a link that is not valid.
                  return shared.answer(
                      call.path("token"), call.sessionOrNull(), call.body(Answer.class));
                }),
        Route.of(
                "GET /v1/shared/{token}/screen",
                "connectSharedScreen",
                "Speak VNC to the screen that a pending review shows.")
            .access(Route.Access.OPEN)
            .responds(
                new Content.Socket(List.of()),
                call -> {
                  String token = call.path("token");
                  Credential session = call.sessionOrNull();
                  var _ = shared.describe(token, null);
                  ScreenSocket.upgrade(
                      webSockets, call.exchange(), () -> shared.screen(token, session));
                }));
  }

  private static List<Route> supervision(Supervisors supervisors) {
    return List.of(
        Route.of(
                "POST /v1/supervisors",
                "supervise",
                "Register a conversation's supervisor, say what became of its reports, and get"
                    + " those that are due. Safe to repeat.")
            .body(Supervision.class)
            .returns(
                DueReports.class,
                call -> supervisors.hear(call.caller(), call.body(Supervision.class))),
        Route.of(
                "POST /v1/reports/{reportId}/approve",
                "approveReport",
                "Let a guest's report start its agent's next turn. For a signed-in member, or the"
                    + " scope admin.")
            .returns(
                Report.class, call -> supervisors.approve(call.caller(), call.path("reportId"))),
        Route.of(
                "POST /v1/reports/{reportId}/dismiss",
                "dismissReport",
                "Keep a guest's report from its agent for good. For a signed-in member, or the"
                    + " scope admin.")
            .returns(
                Report.class, call -> supervisors.dismiss(call.caller(), call.path("reportId"))));
  }

  private static List<Route> reports(Reports reports) {
    return List.of(
        Route.of(
                "GET /v1/reports",
                "listReports",
                "List the project's reports, newest first, 20 to a page.")
            .query(SandboxRoutes.Paging.class)
            .returns(
                ReportPage.class,
                call ->
                    reports.list(call.caller(), call.query(SandboxRoutes.Paging.class).cursor())),
        Route.of(
                "POST /v1/reports/claim",
                "claimReport",
                "Take the oldest report that is neither claimed nor acknowledged, for a time.")
            .body(ClaimRequest.class)
            .returns(
                ReportClaim.class,
                call -> reports.claim(call.caller(), call.body(ClaimRequest.class))),
        Route.of("GET /v1/reports/{reportId}", "getReport", "Read a report.")
            .returns(Report.class, call -> reports.get(call.caller(), call.path("reportId"))),
        Route.of(
                "GET /v1/reports/{reportId}/screenshots/{number}",
                "getScreenshot",
                "One of a report's marked-up screenshots.")
            .responds(
                new Content.Bytes("image/*"),
                call -> {
                  Reports.Image image =
                      reports.screenshot(call.caller(), call.path("reportId"), call.path("number"));
                  call.exchange().stream(image.type(), out -> out.write(image.bytes()));
                }),
        Route.of(
                "POST /v1/reports/{reportId}/acknowledge",
                "acknowledgeReport",
                "Say that a claimed report is dealt with, so that it is never given out again. Safe"
                    + " to repeat.")
            .body(Acknowledgement.class)
            .returns(
                Report.class,
                call ->
                    reports.acknowledge(
                        call.caller(), call.path("reportId"), call.body(Acknowledgement.class))));
  }
}
