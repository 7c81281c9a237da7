package dev.cubby.core.handover;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.internal.Json;
import java.util.ArrayList;
import java.util.List;

/**
 * Words a report for an agent whose conversation has ended. Whoever has the review's link may read
 * it.
 */
final class ReportMessage {
  private ReportMessage() {}

  static String of(
      String sandbox,
      String what,
      Report.Verdict verdict,
      ReviewRow.Reply reply,
      List<Report.Screenshot> screenshots,
      int pageErrors) {
    boolean approved = verdict == Report.Verdict.APPROVED;
    List<String> parts = new ArrayList<>();
    parts.add(
        "Your work in the Cubby sandbox %s has been reviewed: %s. %s"
            .formatted(sandbox, approved ? "approved" : "changes are requested", who(reply)));
    parts.add("You had asked:\n" + quoted(what));
    if (reply.notes() != null) {
      parts.add("The reviewer's notes:\n" + quoted(reply.notes()));
    }
    for (Report.Screenshot each : screenshots) {
      if (each.note() != null) {
        parts.add("On screenshot %d:\n%s".formatted(each.number(), quoted(each.note())));
      }
    }
    parts.add(
        "Call sandbox_report with reportId %s for the whole report (%s, %s). %s"
            .formatted(
                reply.reportId(),
                Texts.count(screenshots.size(), "screenshot"),
                Texts.count(pageErrors, "page error"),
                approved
                    ? "Then finish the hand-over."
                    : "Then look at sandbox_status, make the changes, and ask again with"
                        + " sandbox_review."));
    return String.join("\n\n", parts);
  }

  private static String who(ReviewRow.Reply reply) {
    if (reply.signedIn()) {
      return "The reviewer was the signed-in member %s.".formatted(reply.author());
    }
    return "The reviewer had the link and was not signed in%s."
        .formatted(
            reply.author() == null
                ? ""
                : "; they gave the name " + Json.MAPPER.writeValueAsString(reply.author()));
  }

  /** So that no line of a stranger's can pass for Cubby's own. */
  private static String quoted(String text) {
    return "> " + text.replaceAll("\\R", "\n> ");
  }
}
