package dev.cubby.core.handover;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.link.Links;
import dev.cubby.core.log.LogReader;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.screen.LiveScreens;
import dev.cubby.core.screen.Screens;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.service.Services;
import dev.cubby.sdk.Inbox;

/** The services by which agents and people hand work to each other. */
public record Handovers(
    Reviews reviews,
    SharedReviews shared,
    Reports reports,
    Supervisors supervisors,
    Takeovers takeovers,
    FeedbackBox feedback,
    Webhooks webhooks) {
  /** What they use of the rest of core. */
  public record Needs(
      Sandboxes sandboxes,
      Services services,
      PreviewUrls urls,
      Screens screens,
      LiveScreens liveScreens,
      LogReader logs,
      Keys keys,
      Links links,
      SignIns signIns,
      Outbound outbound,
      Authorities authorities) {}

  public static Handovers of(Context context, Needs needs) {
    Reviews reviews = new Reviews(context, needs);
    Reports reports = new Reports(context, needs.sandboxes());
    return new Handovers(
        reviews,
        new SharedReviews(context, reviews, reports, needs),
        reports,
        new Supervisors(context, reports),
        new Takeovers(context, needs.sandboxes()),
        new FeedbackBox(context, needs.sandboxes()),
        new Webhooks(context, needs.outbound(), needs.authorities()));
  }

  public Inbox inbox(Caller caller) {
    return new Inbox(takeovers.waiting(caller), reviews.inbox(caller), feedback.inbox(caller));
  }
}
