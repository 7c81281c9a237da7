package dev.cubby.core;

import dev.cubby.core.handover.Answer;
import dev.cubby.core.handover.SharedReview;
import dev.cubby.core.handover.SharedReviews;
import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** A sandbox with a screen and a web app, and the calls that hand it to a person. */
abstract class HandoverFixture extends CoreFixture {
  static final byte[] GIF = Base64.getDecoder().decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=");

  Sandbox sandbox;

  @BeforeEach
  void startSandbox() {
    Image slim = FakeMachine.SLIM;
    machine.images.builtIn =
        List.of(
            new Image(
                slim.name(),
                slim.digest(),
                Map.of("CUBBY_SCREEN", "1"),
                slim.user(),
                slim.directory()));
    sandbox =
        start(
            StartRequest.builder().service(ServiceRequest.named("web").port(80).web(true).build()));
  }

  SandboxStatus after(Duration time) {
    pass(time);
    core.handovers().reviews().runTimers();
    core.handovers().takeovers().runTimers();
    reconciler.runTimers();
    core.rests().runTimers();
    return status(sandbox).status();
  }

  SharedReviews shared() {
    return core.handovers().shared();
  }

  Review ask(String what) {
    return core.handovers()
        .reviews()
        .ask(owner.inConversation("talk"), sandbox.id(), ReviewRequest.of(what));
  }

  Takeover takeover(String note) {
    return core.handovers()
        .takeovers()
        .ask(owner, sandbox.id(), new TakeoverRequest(note, null, 0.0));
  }

  SharedReview answer(Review review, String notes) {
    return shared()
        .answer(
            token(review),
            null,
            new Answer(
                Report.Verdict.CHANGES_REQUESTED,
                notes,
                null,
                List.of(new Answer.Screenshot(GIF, null))));
  }

  static String token(Review review) {
    return review.shareUrl().replaceAll(".*/", "");
  }
}
