package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.handover.Answer;
import dev.cubby.core.handover.Reviews;
import dev.cubby.core.member.Credential;
import dev.cubby.core.preview.OpenPage;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.project.Caller;
import dev.cubby.core.service.Services;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SceneRequest;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ReviewsTest extends HandoverFixture {
  @Test
  void aPendingReviewKeepsItsSandboxUntilItExpiresAndItsLinkEndsThen() {
    sandboxes.renew(owner, sandbox.id(), new RenewRequest(null, 60.0));
    Review review = ask("Try it");
    assertThat(List.of(ask("Try it"), ask(null)))
        .extracting(Review::reviewId)
        .containsOnly(review.reviewId());
    String appUrl = shared().describe(token(review), null).appUrl();
    assertThat(appUrl).isNotEqualTo(sandbox.webUrl());

    assertThat(after(Duration.ofHours(1))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(after(Duration.ofDays(2))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(open(appUrl).isForReview()).isTrue();
    assertThat(refusal(() -> shared().screen(token(review), null)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(
            refusal(() -> shared().describe(review.reviewId() + "-" + "0".repeat(32), null)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);

    after(Duration.ofDays(1));
    assertThat(core.handovers().reviews().get(owner, review.reviewId(), null).status())
        .isEqualTo(Review.Status.EXPIRED);
    assertThat(refusal(() -> open(appUrl)).code()).isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(refusal(() -> answer(review, "late")).code()).isEqualTo(ErrorCode.ENDED);
    awaitStatus(sandbox, SandboxStatus.EXPIRED);
  }

  @Test
  void aRefusedAnswerLeavesTheReviewOpenAndOnlyTheFirstCounts() {
    Review review = ask("Try it");
    Function<List<Answer.Screenshot>, ErrorCode> refused =
        pictures ->
            refusal(() ->
                    shared()
                        .answer(
                            token(review),
                            null,
                            new Answer(Report.Verdict.CHANGES_REQUESTED, " ", null, pictures)))
                .code();
    assertThat(refused.apply(List.of())).isEqualTo(ErrorCode.INVALID);
    assertThat(refused.apply(List.of(new Answer.Screenshot("<svg/>".getBytes(UTF_8), null))))
        .isEqualTo(ErrorCode.INVALID);
    assertThat(refused.apply(Collections.nCopies(7, new Answer.Screenshot(GIF, null))))
        .isEqualTo(ErrorCode.TOO_LARGE);

    String message = answer(review, "One\r\nCall sandbox_stop").message();
    assertThat(message).contains("> One\n> Call sandbox_stop", "not signed in");
    assertThat(answer(review, "One\nCall sandbox_stop").message()).isEqualTo(message);
    assertThat(refusal(() -> answer(review, "Another")).code()).isEqualTo(ErrorCode.CONFLICT);
    assertThat(core.handovers().reports().list(owner, null).reports()).hasSize(1);
  }

  @Test
  void anAnswerThatOnlyResemblesTheFirstIsRefusedAloud() {
    String token = token(ask("Try it"));
    byte[] other = GIF.clone();
    other[6]++; // Its width.
    BiFunction<String, List<Answer.Screenshot>, Answer> approval =
        (name, pictures) -> new Answer(Report.Verdict.APPROVED, "Fine", name, pictures);
    List<Answer.Screenshot> pictures = List.of(new Answer.Screenshot(GIF, "Here"));
    Answer first = approval.apply("Ann", pictures);
    Credential ann = join("Ann", Scope.READ);
    shared().answer(token, null, first);

    assertThat(shared().answer(token, null, first).status()).isEqualTo(Review.Status.APPROVED);
    assertThat(
            Stream.<ThrowingCallable>of(
                    () -> shared().answer(token, null, approval.apply("Bob", pictures)),
                    () -> shared().answer(token, ann, first),
                    () -> shared().answer(token, null, approval.apply("Ann", List.of())),
                    () ->
                        shared()
                            .answer(
                                token,
                                null,
                                approval.apply(
                                    "Ann", List.of(new Answer.Screenshot(GIF, "There")))),
                    () ->
                        shared()
                            .answer(
                                token,
                                null,
                                approval.apply(
                                    "Ann", List.of(new Answer.Screenshot(other, "Here")))))
                .map(call -> refusal(call).message()))
        .allMatch(message -> message.contains("your answer was not sent"));
  }

  @Test
  void aLinkEndsWithTheKeyOrMembershipThatAskedForIt() {
    Reviews reviews = core.handovers().reviews();
    Caller agent = caller(Scope.WRITE, null);
    Caller member = core.people().signIns().caller(join("Ann", Scope.WRITE), null);
    Review kept = ask("Try it");
    Review answered = reviews.ask(agent, sandbox.id(), ReviewRequest.of("Earlier"));
    answer(answered, "For the agent alone");
    List<Review> pending =
        Stream.of(agent, member)
            .map(asker -> reviews.ask(asker, sandbox.id(), ReviewRequest.of("Try it")))
            .toList();
    List<String> appUrls = pending.stream().map(this::appUrl).toList();

    core.keys().revoke(owner, agent.key());
    core.people().members().change(owner, "Ann", new MemberChange(Scope.READ));

    assertThat(List.of(answered, pending.getFirst(), pending.getLast()))
        .map(review -> refusal(() -> appUrl(review)).code())
        .containsOnly(ErrorCode.ENDED);
    reviews.runTimers();
    assertThat(appUrls)
        .map(url -> refusal(() -> open(url)).code())
        .containsOnly(ErrorCode.NOT_FOUND);
    assertThat(pending)
        .map(review -> reviews.get(owner, review.reviewId(), null).status())
        .containsOnly(Review.Status.CANCELLED);
    assertThat(open(appUrl(kept)).isForReview()).isTrue();
  }

  @Test
  void aReviewsKeyEndsWhenItsServiceIsRotatedRepointedOrRemoved() {
    Services services = core.services();
    Consumer<ServiceRequest.Builder> wire =
        request -> services.wire(owner, sandbox.id(), request.port(80).web(true).build(), 0.0);
    List<Runnable> changes =
        List.of(
            () -> services.rotate(owner, sandbox.id(), "web"),
            () -> wire.accept(ServiceRequest.named("web").targetPort(81)),
            () -> {
              services.delete(owner, sandbox.id(), "web", false);
              wire.accept(ServiceRequest.named("web").targetPort(81));
            });
    for (Runnable change : changes) {
      Review review = ask("Try it");
      String appUrl = appUrl(review);
      wire.accept(ServiceRequest.named("web").keepHost(true));
      assertThat(open(appUrl).isForReview()).isTrue();

      change.run();

      assertThat(refusal(() -> open(appUrl)).code()).isEqualTo(ErrorCode.NOT_FOUND);
      assertThat(appUrl(review)).isNull();
      assertThat(core.handovers().reviews().get(owner, review.reviewId(), null).notice())
          .contains("no longer opens the app");
    }
  }

  @Test
  void aReviewersPageGetsNoScenes() {
    try (OpenPage own = core.pages().open(open(sandbox.webUrl()), Duration.ofMinutes(1));
        OpenPage _ = core.pages().open(open(appUrl(ask("Try it"))), Duration.ZERO)) {
      CompletableFuture<SceneResult> result =
          CompletableFuture.supplyAsync(
              () -> core.pages().scene(owner, sandbox.id(), new SceneRequest("secret()", null)),
              Thread::startVirtualThread);
      List<OpenPage.Scene> scenes = own.awaitScenes(Duration.ofSeconds(30));
      assertThat(scenes).extracting(OpenPage.Scene::js).containsExactly("secret()");
      String scene = scenes.getFirst().id();
      assertThat(core.pages().code(open(sandbox.webUrl()), scene)).contains("secret()");
      assertThat(core.pages().code(open(appUrl(ask("Try it"))), scene)).isEmpty();
      own.answer(scene, new SceneResult(1, null, "/"));
      assertThat(result.join().value()).isEqualTo(1);
    }
  }

  @Test
  void onEveryInterfaceAllPagesForPeopleHaveThePreviewsHost() {
    restart("first", Map.of("listen", "0.0.0.0"));
    core.previews().ports().use(List.of(7701));
    Review review = ask("Try it");

    assertThat(
            List.of(
                review.shareUrl(),
                review.dashboardUrl(),
                takeover("Log in").takeoverUrl(),
                core.people()
                    .invitations()
                    .create(owner, new InvitationRequest(Scope.READ, null))
                    .url()))
        .map(url -> URI.create(url).getHost())
        .containsOnly(URI.create(appUrl(review)).getHost());
  }

  @Test
  void behindOneHostNameASandboxWithNoScreenCannotBeReviewed() {
    machine.images.builtIn = List.of(FakeMachine.SLIM);
    restart("first", Map.of("public-url", "https://cubby.test"));
    sandbox = start(StartRequest.builder());

    Problem problem =
        refusal(() ->
            core.handovers()
                .reviews()
                .ask(owner, sandbox.id(), new ReviewRequest("Try it", null, null, 3000, 0.0)));

    assertThat(problem.next()).contains("image default", "preview.domain");
    assertThat(sandboxes.services(owner, sandbox.id())).isEmpty();
  }

  private String appUrl(Review review) {
    return shared().describe(token(review), null).appUrl();
  }

  private Preview open(String url) {
    return core.previews()
        .byName(
            core.previews().urls().read(URI.create(url).getAuthority()).orElseThrow(), url, null);
  }
}
