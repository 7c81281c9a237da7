package dev.cubby.core;

import static dev.cubby.core.ScriptedRegistry.text;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpHandler;
import dev.cubby.core.call.Context;
import dev.cubby.core.image.ImageCollector;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.RegistryLogin;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ImagesTest extends CoreFixture {
  private static final String LAYER = "a layer";
  private static final String MANIFEST = "/v2/library/app/manifests/latest";

  @AutoClose final ScriptedRegistry registry = new ScriptedRegistry();
  @AutoClose final ScriptedRegistry elsewhere = new ScriptedRegistry();
  private final AtomicReference<Instant> collectorTime = new AtomicReference<>(Instant.EPOCH);
  private final Images kept = machine.images;
  private String layerPath;
  private Caller agent;
  private ImageCollector collector;

  @BeforeEach
  void publish() throws IOException {
    Files.createFile(directory.resolve("authorities.pem"));
    layerPath = registry.publish("library/app", LAYER);
    restartWith(Map.of());
    agent = caller(Scope.WRITE, null);
    collector =
        new ImageCollector(
            new Context(
                store,
                vault(),
                store.hints(),
                core.settings(),
                collectorTime::get,
                "first",
                Runnable::run),
            kept);
  }

  @Test
  void startsAndPullsOfOneNameShareOneDownloadAndShowItsProgress() {
    CompletableFuture<Void> released = stallLayer();
    List<Sandbox> waiting =
        Stream.of("app", "App:latest", "docker.io/library/app").map(this::beginStart).toList();
    ImagePull pull = core.images().pulls().pull(agent, new ImagePullRequest("app", null, 0.0));

    assertThat(pull.image()).isNull();
    await()
        .untilAsserted(() ->
            assertThat(status(waiting.getFirst()).statusReason())
                .isEqualTo("Pulling app:latest: 0 bytes of 7 bytes."));
    released.complete(null);
    waiting.forEach(sandbox -> awaitStatus(sandbox, SandboxStatus.READY));
    assertThat(core.images().pulls().await(agent, pull.id(), null).image().user()).isEqualTo("app");
    pull(agent, "app");
    assertThat(layerDownloads()).isOne();
  }

  @Test
  void aMistypedNameIsAnsweredWithTheNearest() {
    assertThat(refusal(() -> start(StartRequest.builder().image("slimm"))).next())
        .contains("Did you mean slim?");

    pull(agent, "app");
    restartWith(Map.of("image.default-registry", "none"));
    assertThat(refusal(() -> beginStart("app:2")).next()).contains("Did you mean app:latest?");
    assertThat(refusal(() -> beginStart("python")).next()).contains("slim, app:latest");
  }

  @Test
  void aLayerOrManifestThatIsNotWhatWasPromisedLeavesNothing() {
    Map.of("a laye", "is cut short", "a layer and more", "is too long", "A layer", "wrong digest")
        .forEach((sent, fault) -> {
          registry.answers.put(layerPath, text(sent));
          assertThat(refusal(() -> pull(agent, "app")).message()).contains(fault);
        });
    String digest = "sha256:" + "1".repeat(64);
    registry.answers.put("/v2/library/app/manifests/" + digest, registry.answers.get(MANIFEST));
    assertThat(refusal(() -> pull(agent, "app@" + digest)).message()).contains("wrong digest");
    Map.of("<html>", "damaged", " ".repeat(3 << 20), "is over 2 MiB", "{}", "schema version 0")
        .forEach((sent, fault) -> {
          registry.answers.put(MANIFEST, text(sent));
          assertThat(refusal(() -> pull(agent, "app")).message()).contains(fault);
        });

    assertThat(names(agent)).containsExactly("slim");
    assertThat(kept.stored()).hasSize(1);
  }

  @Test
  void onlyTheOwnerNamesARegistryThatIsNotPublicOrListed() {
    elsewhere.publish("app", LAYER);
    String name = elsewhere.host() + "/app";

    assertThat(refusal(() -> pull(agent, name)).code()).isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(() -> start(StartRequest.builder().image(name))).message())
        .contains("loopback");
    assertThat(elsewhere.requests).isEmpty();
    assertThat(pull(owner, name).name()).isEqualTo(name + ":latest");
  }

  @Test
  void aRegistryCannotSendTheServerElsewhere() {
    for (HttpHandler lure :
        List.of(
            ScriptedRegistry.status(307, "Location", elsewhere.url() + "/admin"),
            ScriptedRegistry.status(
                401, "WWW-Authenticate", "Bearer realm=\"%s/admin\"".formatted(elsewhere.url())))) {
      registry.answers.put(layerPath, lure);
      Problem refused = refusal(() -> pull(agent, "app"));
      assertThat(refused.message()).contains("does not pull through " + elsewhere.host());
    }
    assertThat(elsewhere.requests).isEmpty();

    registry.answers.put(layerPath, ScriptedRegistry.status(302, "Location", layerPath));
    assertThat(refusal(() -> pull(agent, "app")).message()).contains("redirects more than");
  }

  @Test
  void aLoginDoesNotFollowARedirect() {
    restartWith(Map.of("image.private-registries", elsewhere.url()));
    HttpHandler redirect = ScriptedRegistry.status(307, "Location", elsewhere.url() + "/layer");
    HttpHandler challenge = ScriptedRegistry.status(401, "WWW-Authenticate", "Basic realm=\"r\"");
    registry.answers.put(
        layerPath,
        exchange ->
            (exchange.getRequestHeaders().containsKey("Authorization") ? redirect : challenge)
                .handle(exchange));
    ImagePullRequest request = new ImagePullRequest("app", RegistryLogin.of("me", "secret"), null);

    elsewhere.answers.put(
        "/layer",
        ScriptedRegistry.status(
            401, "WWW-Authenticate", "Bearer realm=\"%s/token\"".formatted(elsewhere.url())));
    assertThat(refusal(() -> core.images().pulls().pull(agent, request)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    elsewhere.answers.put("/layer", text(LAYER));
    assertThat(core.images().pulls().pull(agent, request).image()).isNotNull();
    assertThat(elsewhere.requests).containsOnly(new ScriptedRegistry.Request("/layer", null));
  }

  @Test
  void aProjectNeitherSeesNorBorrowsAnothersImage() {
    Caller stranger = caller(Scope.WRITE, "other");
    ImagePull pull = core.images().pulls().pull(agent, ImagePullRequest.of("app"));
    registry.answers.remove(layerPath);

    assertThat(names(stranger)).containsExactly("slim");
    assertThat(
            Stream.of(
                refusal(() -> pull(stranger, "app")),
                refusal(() -> core.images().delete(stranger, "app", false)),
                refusal(() -> core.images().pulls().await(stranger, pull.id(), 0.0))))
        .allMatch(problem -> problem.code() == ErrorCode.NOT_FOUND);
    assertThat(core.images().usedBytes(stranger.project())).isEmpty();
    assertThat(core.images().usedBytes(agent.project()).values())
        .containsExactly((long) LAYER.length());
  }

  @Test
  void refusesAtOnceWhatCannotSucceed() {
    pull(agent, "app");
    assertThat(refusal(() -> pull(caller(Scope.READ, null), "app")).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(() -> pull(agent, "slim")).message()).contains("comes with Cubby");
    restartWith(Map.of("image.max-count", "1"));
    assertThat(refusal(() -> pull(agent, "second")).message()).contains("limit of 1 image.");
    restartWith(Map.of("image.max-size", "5"));
    assertThat(refusal(() -> pull(agent, "app")).code()).isEqualTo(ErrorCode.TOO_LARGE);
    restartWith(Map.of("disk.reserve", "1000000 GiB"));
    assertThat(refusal(() -> pull(agent, "app")).message()).contains("out of disk space");
  }

  @Test
  void aStalledPullEndsAtItsLimitOrWithItsServer() {
    CompletableFuture<Void> released = stallLayer();
    ImagePull abandoned = core.images().pulls().pull(agent, new ImagePullRequest("app", null, 0.0));
    await().until(() -> layerDownloads() == 1);

    restartWith(Map.of("image.pull-timeout", "1s"));
    collector.recover();

    assertThat(refusal(() -> core.images().pulls().await(agent, abandoned.id(), 0.0)).message())
        .contains("restarted");
    assertThat(refusal(() -> pull(agent, "app")).message()).contains("took over 1 s");
    released.complete(null);
  }

  @Test
  void anImageGoesOnlyAfterItsNameItsSandboxesAndItsSnapshots() {
    pull(agent, "app");
    assertThat(core.images().delete(agent, "app", true).wouldLose()).contains("and its files");
    assertThat(imagesAfterCollection()).isEqualTo(2);

    Sandbox sandbox = start(StartRequest.builder().image("app"));
    assertThat(core.images().delete(agent, "app", true).wouldLose()).contains("files stay");
    core.images().delete(agent, "app", false);
    assertThat(imagesAfterCollection()).isEqualTo(2);

    core.checkpoints().save(owner, sandbox.id(), new SaveRequest("saved", null, null));
    sandboxes.stop(owner, sandbox.id(), false);
    assertThat(imagesAfterCollection()).isEqualTo(2);

    store.change(db -> db.execute("DELETE FROM snapshots"));
    assertThat(imagesAfterCollection()).isOne();
  }

  @Test
  void anImageThatIsMadeAgainGetsTimeToBeRecorded() throws IOException {
    kept.derive(FakeMachine.SLIM.digest(), Map.of(), InputStream.nullInputStream());
    collectAfterAWhile();
    kept.derive(FakeMachine.SLIM.digest(), Map.of(), InputStream.nullInputStream());

    collectAfterAWhile();
    assertThat(kept.stored()).hasSize(2);
    collectAfterAWhile();
    assertThat(kept.stored()).hasSize(1);
  }

  private void restartWith(Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(Map.of("image.default-registry", registry.url()));
    settings.putAll(more);
    restart("first", settings);
  }

  private ImageInfo pull(Caller caller, String name) {
    return requireNonNull(core.images().pulls().pull(caller, ImagePullRequest.of(name)).image());
  }

  private Sandbox beginStart(String image) {
    return start(StartRequest.builder().size(0.5).image(image).waitUpTo(Duration.ZERO));
  }

  private List<String> names(Caller caller) {
    return core.images().list(caller).images().stream().map(ImageInfo::name).toList();
  }

  private CompletableFuture<Void> stallLayer() {
    CompletableFuture<Void> released = new CompletableFuture<>();
    registry.answers.put(
        layerPath,
        exchange -> {
          released.join();
          text(LAYER).handle(exchange);
        });
    return released;
  }

  private long layerDownloads() {
    return registry.requests.stream().filter(request -> request.path().equals(layerPath)).count();
  }

  private int imagesAfterCollection() {
    collectAfterAWhile();
    collectAfterAWhile();
    return kept.stored().size();
  }

  private void collectAfterAWhile() {
    collectorTime.updateAndGet(time -> time.plus(Duration.ofMinutes(5)));
    collector.collect();
  }
}
