package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.handover.Answer;
import dev.cubby.core.handover.Supervisors;
import dev.cubby.core.member.Credential;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.DueReports;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Supervision;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class SupervisorsTest extends CoreFixture {
  private Sandbox sandbox;
  private Caller agent;
  private Credential ann;
  private Supervisors supervisors;

  @BeforeEach
  void supervise() {
    sandbox =
        start(
            StartRequest.builder().service(ServiceRequest.named("web").port(80).web(true).build()));
    agent = new Caller(owner.project(), "agent", Scope.WRITE, owner.key(), "talk");
    ann = join("Ann", Scope.WRITE);
    supervisors = core.handovers().supervisors();
    say(Supervision.State.ACTIVE, 1);
  }

  @Test
  void reportsAreDueInOrderAndToNobodyElseUntilTheyAreDelivered() {
    Review first = ask("One");
    Review second = ask("Two");
    assertThat(first.resume().state()).isEqualTo(Resume.State.WILL_RESUME);
    assertThat(first.resume().nativeId()).isEqualTo("native");
    assertThat(first.notice()).contains("end your turn");

    String earlier = answer(second, ann);
    pass(Duration.ofSeconds(1));
    String later = answer(first, ann);

    assertThat(core.handovers().reviews().get(agent, first.reviewId(), null).notes()).isNull();
    assertThat(
            core.handovers()
                .reports()
                .claim(owner, new ClaimRequest(null, null, null, null))
                .report())
        .isNull();
    supervisors.read(owner, later);
    supervisors.read(agent, earlier);
    assertThat(
            say(
                Supervision.State.ACTIVE,
                2,
                new Supervision.Delivery(later, Resume.State.UNCERTAIN)))
        .containsExactly(new DueReports.Due(earlier, 1), new DueReports.Due(later, null));
    assertThat(List.of(stateOf(earlier), stateOf(later)))
        .containsExactly(Resume.State.QUEUED, Resume.State.UNCERTAIN);

    assertThat(
            say(
                Supervision.State.ACTIVE,
                2,
                new Supervision.Delivery(earlier, Resume.State.DELIVERED)))
        .hasSize(1);
    say(Supervision.State.STOPPED, 2, new Supervision.Delivery(earlier, Resume.State.QUEUED));
    assertThat(stateOf(earlier)).isEqualTo(Resume.State.DELIVERED);
    assertThat(
            core.handovers()
                .reports()
                .claim(owner, new ClaimRequest(null, null, null, null))
                .report()
                .reportId())
        .isEqualTo(later);
    assertThat(say(Supervision.State.ACTIVE, 2)).isEmpty();
  }

  @Test
  void aGuestsReportReachesTheAgentOnlyByAMembersLeave() {
    String kept = answer(ask("One"), null);
    String dropped = answer(ask("Two"), null);

    assertThat(stateOf(kept)).isEqualTo(Resume.State.NEEDS_APPROVAL);
    assertThat(say(Supervision.State.ACTIVE, 1)).isEmpty();
    assertThat(sandboxes.status(agent, sandbox.id()).toString())
        .contains("Ask for changes")
        .doesNotContain("Bluer");
    assertThat(
            List.of(
                refusal(() -> supervisors.read(agent, kept)),
                refusal(() -> supervisors.approve(agent, kept))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.FORBIDDEN);

    assertThat(
            supervisors
                .approve(core.people().signIns().caller(ann, null), kept)
                .resume()
                .approvedBy())
        .isEqualTo("Ann");
    supervisors.dismiss(owner, dropped);

    assertThat(
            List.of(
                refusal(() -> supervisors.dismiss(owner, kept)),
                refusal(() -> supervisors.approve(owner, dropped))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.CONFLICT);
    assertThat(say(Supervision.State.ACTIVE, 1))
        .extracting(DueReports.Due::reportId)
        .containsExactly(kept);
  }

  @Test
  void aSupervisorMayAcceptGuestsAndSpeaksOnlyForItsOwnConversation() {
    String id = answer(ask("One"), null);
    List<Supervision.Delivery> done = List.of(new Supervision.Delivery(id, Resume.State.DELIVERED));

    assertThat(
            supervisors
                .hear(
                    owner,
                    new Supervision(
                        "other", "codex", null, true, Supervision.State.ACTIVE, 1, done))
                .reports())
        .isEmpty();

    assertThat(
            supervisors
                .hear(
                    owner,
                    new Supervision(
                        "talk", "codex", null, true, Supervision.State.ACTIVE, 1, List.of()))
                .reports())
        .hasSize(1);
    pass(Duration.ofSeconds(31));
    assertThat(stateOf(id)).isEqualTo(Resume.State.OFFLINE);
  }

  private List<DueReports.Due> say(
      Supervision.State state, int turn, Supervision.Delivery... deliveries) {
    return supervisors
        .hear(
            owner,
            new Supervision("talk", "codex", "native", false, state, turn, List.of(deliveries)))
        .reports();
  }

  /** With the default wait, which a supervised agent is spared. */
  private Review ask(String what) {
    return core.handovers()
        .reviews()
        .ask(agent, sandbox.id(), new ReviewRequest(what, null, null, null, null));
  }

  private String answer(Review review, Credential member) {
    core.handovers()
        .shared()
        .answer(
            review.shareUrl().replaceAll(".*/", ""),
            member,
            new Answer(Report.Verdict.CHANGES_REQUESTED, "Bluer", null, null));
    return core.handovers().reviews().get(owner, review.reviewId(), null).reportId();
  }

  private Resume.State stateOf(String reportId) {
    return core.handovers().reports().get(owner, reportId).resume().state();
  }
}
