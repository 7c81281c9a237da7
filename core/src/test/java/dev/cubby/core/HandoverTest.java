package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.core.handover.Answer;
import dev.cubby.core.handover.Reports;
import dev.cubby.core.handover.Reviews;
import dev.cubby.core.handover.SharedReview;
import dev.cubby.core.handover.SharedReviews;
import dev.cubby.core.handover.Takeovers;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.member.Credential;
import dev.cubby.core.preview.OpenPage;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.service.Services;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Acknowledgement;
import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.HandBack;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.ReportClaim;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SceneRequest;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import dev.cubby.sdk.TurnOffRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class HandoverTest extends CoreFixture {
  private static final byte[] GIF =
      Base64.getDecoder().decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=");

  private Sandbox sandbox;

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
    Caller agent =
        holderOf(core.keys().create(owner, new KeyRequest("x", Scope.WRITE, null)).secret());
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
              services.remove(owner, sandbox.id(), "web", false);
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

  @Test
  void aReportOutlivesItsSandboxAndIsGivenOutUntilItIsAcknowledged() {
    Review review = ask("Try it");
    sandboxes.stop(owner, sandbox.id(), false);
    answer(review, "Too late to try");
    pass(Duration.ofDays(8));
    reconciler.forgetHistory();
    restart("second", Map.of());
    Reports reports = core.handovers().reports();
    Caller stranger =
        holderOf(core.keys().create(owner, new KeyRequest("x", Scope.ADMIN, "other")).secret());
    ClaimRequest any = new ClaimRequest(null, null, null, null);

    assertThat(reports.claim(stranger, any).report()).isNull();
    assertThat(reports.claim(owner, new ClaimRequest("another", null, null, null)).report())
        .isNull();
    ReportClaim lapsed = reports.claim(owner, new ClaimRequest("talk", sandbox.id(), 60.0, null));
    String id = lapsed.report().reportId();
    assertThat(reports.screenshot(owner, id, "1").bytes()).isEqualTo(GIF);
    assertThat(refusal(() -> reports.screenshot(stranger, id, "1")).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(reports.claim(owner, any).report()).isNull();

    pass(Duration.ofMinutes(1));
    Acknowledgement latest = new Acknowledgement(reports.claim(owner, any).claim());
    assertThat(
            refusal(() -> reports.acknowledge(owner, id, new Acknowledgement(lapsed.claim())))
                .code())
        .isEqualTo(ErrorCode.CONFLICT);
    Report done = reports.acknowledge(owner, id, latest);
    pass(Duration.ofHours(1));
    assertThat(reports.acknowledge(owner, id, latest)).isEqualTo(done);
    assertThat(reports.claim(owner, any).report()).isNull();

    pass(Duration.ofDays(90));
    core.handovers().reviews().collect();
    assertThat(reports.list(owner, null).reports()).isEmpty();
  }

  @Test
  void aMessageBetweenTwoCallsIsNotLostAndAnAbandonedTakeoverLetsGo() {
    Takeovers takeovers = core.handovers().takeovers();
    Function<String, Takeover> call =
        id -> takeovers.ask(owner, sandbox.id(), new TakeoverRequest("Log in", id, 0.0));
    String first = call.apply(null).takeoverId();
    assertThat(after(Duration.ofHours(1))).isEqualTo(SandboxStatus.READY);
    takeovers.handBack(owner, first, new HandBack("Done"));
    assertThat(refusal(() -> takeovers.handBack(owner, first, new HandBack("Me too"))).code())
        .isEqualTo(ErrorCode.CONFLICT);

    assertThat(call.apply(null).message()).isEqualTo("Done");
    assertThat(call.apply(first).message()).isEqualTo("Done");
    work();
    Takeover second = call.apply(null);
    assertThat(second.status()).isEqualTo(Takeover.Status.WAITING);
    assertThat(after(Duration.ofHours(2))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(takeovers.get(owner, second.takeoverId()).status())
        .isEqualTo(Takeover.Status.EXPIRED);
  }

  @Test
  void aHandBackIsGivenAgainUntilItsAgentActsOnIt() {
    String id = takeover("Log in").takeoverId();
    core.handovers().takeovers().handBack(owner, id, new HandBack("Done"));
    work();

    // The first of these replies is lost on its way.
    assertThat(Stream.of(null, null, "Log in").map(note -> takeover(note).message()))
        .containsExactly("Done", "Done", "Done");
    work();
    assertThat(takeover("Log in").status()).isEqualTo(Takeover.Status.WAITING);
  }

  @Test
  void anotherNoteIsAnnouncedAndNeverGetsTheAnswerToAnEarlierOne() {
    core.projects().change(owner, new ProjectChange(null, "http://127.0.0.1:1/never-sent"));
    String first = takeover("Log in").takeoverId();
    core.handovers().takeovers().handBack(owner, first, new HandBack("Done"));

    Takeover second = takeover("Solve the puzzle");
    assertThat(second.status()).isEqualTo(Takeover.Status.WAITING);
    assertThat(
            Stream.of("Solve the puzzle", "Accept the terms", null)
                .map(note -> takeover(note).takeoverId()))
        .containsOnly(second.takeoverId());
    assertThat(core.handovers().inbox(owner).takeovers())
        .extracting(Takeover::note)
        .containsExactly("Accept the terms");
    List<String> announced =
        store.read(db -> db.select("SELECT content FROM announcements").list(Row::asText));
    assertThat(announced)
        .map(content -> Json.MAPPER.readTree(content).get("message").asString())
        .containsExactlyInAnyOrder("Log in", "Solve the puzzle", "Accept the terms");
  }

  @Test
  void anAnnouncementIsTriedAgainAndOnlyAnOwnersWebhookMayBePrivate() throws IOException {
    Files.writeString(directory.resolve("authorities.pem"), "");
    List<String> received = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          received.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(received.size() == 1 ? 500 : 204, -1);
          exchange.close();
        });
    server.start();
    try {
      ProjectChange hook =
          new ProjectChange(
              null, " HTTP://127.0.0.1:%d/hook ".formatted(server.getAddress().getPort()));
      Caller admin =
          holderOf(core.keys().create(owner, new KeyRequest("x", Scope.ADMIN, null)).secret());
      core.projects().change(admin, hook);
      assertThat(refusal(() -> core.handovers().webhooks().test(admin)).message())
          .contains("only one that an owner sets");
      assertThat(received).isEmpty();

      core.projects().change(owner, hook);
      Review review = ask("Try it");
      core.handovers().webhooks().sendDue();
      await()
          .untilAsserted(
              () -> assertThat(core.projects().get(owner).webhookProblem()).contains("500"));
      restart("first", Map.of());
      pass(Duration.ofSeconds(15));
      core.handovers().webhooks().sendDue();
      await()
          .until(() ->
              store
                  .read(db -> db.select("SELECT id FROM announcements").list(Row::asText))
                  .isEmpty());
      assertThat(received).hasSize(2).allMatch(body -> body.contains(review.shareUrl()));
      assertThat(core.projects().get(owner).webhookProblem()).isNull();
    } finally {
      server.stop(0);
    }
  }

  @Test
  void turningOffClearsOneProjectAndTurningOnSaysThatTheHostIsNotReady() {
    Caller neighbour =
        holderOf(core.keys().create(owner, new KeyRequest("x", Scope.WRITE, "other")).secret());
    Sandbox kept = sandboxes.start(neighbour, StartRequest.builder().build());
    Review review = ask("Try it");
    assertThat(
            refusal(() -> core.projectSwitch().turnOff(owner, new TurnOffRequest("other", null)))
                .code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(
            refusal(() ->
                    core.projectSwitch().turnOff(neighbour, new TurnOffRequest("other", null)))
                .code())
        .isEqualTo(ErrorCode.FORBIDDEN);

    // As a server leaves it that died just after it had stored the wish.
    store.change(db ->
        db.execute(
            "UPDATE projects SET turned_on = FALSE, clearing = TRUE WHERE name = 'default'"));
    assertThat(refusal(() -> core.projectSwitch().turnOn(owner)).code())
        .isEqualTo(ErrorCode.CONFLICT);
    core.projectSwitch().resume();

    assertThat(sandboxes.list(owner, true, null).sandboxes()).isEmpty();
    assertThat(machine.running.keySet()).containsExactly(new SandboxId(kept.id()));
    assertThat(refusal(() -> shared().describe(token(review), null)).code())
        .isEqualTo(ErrorCode.ENDED);
    assertThat(refusal(() -> start(StartRequest.builder())).message()).contains("turned off");
    assertThat(core.usage().of(owner, null).sandboxes()).isEqualTo(1);
    // This core's duties never began, so it has not taken stock of its machine.
    assertThat(core.projectSwitch().turnOn(owner).notice()).contains("the host is not ready");
    assertThat(start(StartRequest.builder()).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void theListIsFilteredByPlainText() {
    start(StartRequest.builder().goal("Reach 100% of a_b! Ändere ΟΔΟΣ и Кнопку"));
    Function<String, Integer> found =
        text ->
            sandboxes
                .list(owner, new SandboxQuery(null, null, null, text, null, null))
                .sandboxes()
                .size();
    assertThat(Stream.of("0% OF", "_b!", "%", "a%b", "' OR ''='", "READY", sandbox.id()).map(found))
        .containsExactly(1, 1, 1, 0, 0, 2, 1);
    assertThat(Stream.of("ändere", "οδοσ", "КНОПКУ", "andere").map(found))
        .containsExactly(1, 1, 1, 0);
    assertThat(
            sandboxes
                .list(owner, new SandboxQuery(null, null, SandboxStatus.FROZEN, null, null, null))
                .sandboxes())
        .isEmpty();
  }

  private SandboxStatus after(Duration time) {
    pass(time);
    core.handovers().reviews().runTimers();
    core.handovers().takeovers().runTimers();
    reconciler.runTimers();
    core.rests().runTimers();
    return status(sandbox).status();
  }

  private SharedReviews shared() {
    return core.handovers().shared();
  }

  private Review ask(String what) {
    return core.handovers()
        .reviews()
        .ask(owner.inConversation("talk"), sandbox.id(), ReviewRequest.of(what));
  }

  private String appUrl(Review review) {
    return shared().describe(token(review), null).appUrl();
  }

  private Takeover takeover(String note) {
    return core.handovers()
        .takeovers()
        .ask(owner, sandbox.id(), new TakeoverRequest(note, null, 0.0));
  }

  /** Any step of the agent's. */
  private void work() {
    core.services().rotate(owner, sandbox.id(), "web");
  }

  private SharedReview answer(Review review, String notes) {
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

  private Preview open(String url) {
    return core.previews()
        .byName(
            core.previews().urls().read(URI.create(url).getAuthority()).orElseThrow(), url, null);
  }

  private static String token(Review review) {
    return review.shareUrl().replaceAll(".*/", "");
  }
}
