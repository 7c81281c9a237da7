package dev.cubby.core;

import static dev.cubby.sdk.ServiceRequest.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ServicesTest extends CoreFixture {

  @Test
  void whatCannotWorkIsRefusedAndChangesNothing() {
    Sandbox sandbox =
        start(
            quickly()
                .service(named("db").port(5432).cmd("db").build())
                .service(named("api").port(80).cmd("api").dependsOn(List.of("DB")).build()));
    Map<String, ServiceRequest.Builder> refused =
        Map.of(
            "cannot name a service", named("localhost").port(80),
            "needs a port", named("new"),
            "port cannot be 70000", named("new").port(70_000),
            "leads to one place", named("new").cmd("x").externalUrl("https://a.example"),
            "not a URL", named("new").externalUrl("https://user:secret@a.example"),
            "would wait for itself", named("db").dependsOn(List.of("api")),
            "no such service", named("api").dependsOn(List.of("cache")),
            "both listen on port 80", named("new").port(80).cmd("x"),
            "this very sandbox", named("new").port(81).fromBox(sandbox.id()),
            "no version new@v1", named("new").version("v1"));

    refused.forEach((reason, request) ->
        assertThat(refusal(() -> wire(sandbox, request)).message())
            .contains(reason)
            .doesNotContain("secret"));
    assertThat(refusal(() -> core.services().delete(owner, sandbox.id(), "db", false)).message())
        .contains("api depends on db");
    assertThat(status(sandbox).services()).isEqualTo(sandbox.services());
  }

  @Test
  void urlsFollowTheSettingsAndOnlyWebServicesAndTheFirstHaveOne() {
    Sandbox sandbox =
        start(
            quickly()
                .service(named("db").port(5432).build())
                .service(named("cache").port(6379).build())
                .service(named("web").port(80).web(true).build()));
    assertThat(sandbox.services())
        .extracting(Service::url)
        .containsExactly(null, null, sandbox.webUrl());
    assertThat(List.of(sandbox.webUrl(), sandbox.sceneUrl()))
        .doesNotHaveDuplicates()
        .allMatch(url -> url.matches("http://\\w{26}\\.localhost:7700/"));
    String key = sandbox.webUrl().substring("http://".length(), sandbox.webUrl().indexOf('.'));

    restart(
        "first",
        Map.of("public-url", "https://cubby.example.com", "preview.domain", "*.Example.com"));
    assertThat(status(sandbox).webUrl()).isEqualTo("https://" + key + ".example.com/");
    assertThat(core.previews().urls().read("cubby.example.com")).isEmpty();

    restart("first", Map.of("listen", "0.0.0.0", "public-url", "http://box.lan:7700"));
    core.previews().ports().use(core.previews().ports().wanted());
    assertThat(status(sandbox).webUrl()).isEqualTo("http://box.lan:7701/?cubby_key=" + key);
    assertThat(core.services().rotate(owner, sandbox.id(), "web").webUrl())
        .startsWith("http://box.lan:7703/")
        .doesNotContain(key);

    core.previews().ports().use(List.of(7702));
    assertThat(status(sandbox).webUrl()).as("before a sceneUrl").startsWith("http://box.lan:7702/");

    restart("first", Map.of("public-url", "https://cubby.example.com"));
    assertThat(status(sandbox).services().getLast().detail()).contains("preview.domain");
  }

  @Test
  void aLinkedSandboxIsAsActiveAsItsUserAndTwoDoNotKeepEachOtherAlive() {
    Sandbox server = start(quickly().idleTimeout(Duration.ofMinutes(10)));
    Sandbox client =
        start(
            quickly()
                .idleTimeout(Duration.ofMinutes(10))
                .service(named("db").port(5432).fromBox(server.id()).build()));
    wire(server, named("back").port(80).fromBox(client.id()));

    pass(Duration.ofMinutes(8));
    core.rests().wake(owner, client.id());
    core.services().reportActivity();
    pass(Duration.ofMinutes(8));
    core.services().reportActivity();
    assertThat(status(server).status()).isEqualTo(SandboxStatus.READY);

    pass(Duration.ofMinutes(3));
    awaitStatus(server, SandboxStatus.EXPIRED);
    awaitStatus(client, SandboxStatus.EXPIRED);
  }

  @Test
  void aRepeatedStartAddsWhatIsMissingOrSaysWhatItCannotGive() {
    core.environments().set(owner, new Environment("staging", null, null, null));
    Sandbox first = start(quickly().name("dev").workspace("one"));
    assertThat(
            start(
                    quickly()
                        .name("dev")
                        .workspace("one")
                        .image("slim")
                        .service(named("web").port(80).web(true).build()))
                .webUrl())
        .isNotNull()
        .isEqualTo(status(first).webUrl());
    String snapshot =
        core.checkpoints().save(owner, first.id(), new SaveRequest("saved", null, null)).name();

    for (StartRequest.Builder other :
        List.of(
            quickly().name("dev").workspace("two"),
            quickly().name("dev2").workspace("one"),
            quickly().name("dev").snapshot(snapshot),
            quickly().name("dev").environment("staging"))) {
      assertThat(refusal(() -> start(other)).code()).isEqualTo(ErrorCode.CONFLICT);
    }
  }

  /** The fake machine has no guests, so this shows the supervisor's own records. */
  @Test
  void aCommandThatCannotStartIsRetriedAndAVersionGetsASandboxUntilItIsUnwired() {
    core.start();
    Sandbox author = start(quickly().service(named("api").port(80).cmd("serve").build()));
    await().until(() -> status(author).services().getFirst().state() == Service.State.RETRYING);
    core.versions().publish(owner, author.id(), new PublishRequest("api", "v1", null, null));

    Sandbox user = start(quickly().service(named("api").version("V1").build()));
    String runner =
        await().until(() -> status(user).services().getFirst().fromBox(), Objects::nonNull);
    assertThat(sandboxes.status(owner, runner).services())
        .extracting(Service::cmd)
        .containsExactly("serve");
    wire(user, named("api").fromBox(author.id()));
    await().until(() -> sandboxes.status(owner, runner).status().isFinal());
  }

  @Test
  void aRepeatedStartFindsItsSandboxThoughItsSnapshotAndItsLinkAreGone() {
    Sandbox server = start(quickly());
    core.checkpoints().save(owner, server.id(), new SaveRequest("base", null, null));
    StartRequest.Builder request =
        quickly()
            .name("dev")
            .snapshot("base")
            .service(named("db").port(5432).fromBox(server.id()).build());
    String id = start(request).id();
    sandboxes.stop(owner, server.id(), false);
    core.snapshots().delete(owner, "base", false);

    assertThat(start(request).id()).isEqualTo(id);
  }

  private static StartRequest.Builder quickly() {
    return StartRequest.builder().waitUpTo(Duration.ofMillis(500));
  }

  private ServiceList wire(Sandbox sandbox, ServiceRequest.Builder request) {
    return core.services().wire(owner, sandbox.id(), request.build(), 0.0);
  }
}
