package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.LogQuery;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceLink;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Services within and between sandboxes. */
class ServiceTest extends SandboxFixture {

  @Test
  void aCommandIsRetriedUntilItsCodeIsThereAndAfterACrash() {
    Sandbox started =
        cubby
            .client()
            .start(
                request()
                    .size(0.5)
                    .service(
                        EchoApp.service("front", 80)
                            .targetPort(3001)
                            .web(true)
                            .dependsOn(List.of("api"))
                            .build())
                    .service(EchoApp.service("API", 3000).build())
                    .build());
    id = adopt(started.id());
    assertThat(started.webUrl())
        .isNotNull()
        .isEqualTo(started.sceneUrl())
        .isEqualTo(started.services().getFirst().url());
    patiently()
        .untilAsserted(() ->
            assertThat(service("api").detail())
                .contains("exited with code 1", "Error: Cannot find module"));
    assertThat(service("front").state()).isEqualTo(Service.State.WAITING);

    EchoApp.copyTo(sandbox());
    patiently().until(() -> service("front").state() == Service.State.RUNNING);
    assertThat(run("curl -s front/streams api:3000/streams")).isEqualTo("00");
    assertThat(run("curl -s front:81")).contains("answers only on port 80");

    String crashed = service("api").execId();
    run("! curl -s api:3000/exit");
    patiently()
        .until(() ->
            service("api").state() == Service.State.RUNNING
                && !service("api").execId().equals(crashed));
    assertThat(sandbox().status().steps())
        .as("one step for all tries")
        .filteredOn(step -> step.summary().startsWith("api:"))
        .hasSize(1);
  }

  @Test
  void servicesComeBackAfterARewindAndInAForkAndOutlastTheServer() {
    Visitor visitor = EchoApp.serve(sandbox());
    String good = sandbox().save().checkpoint();
    run("rm echo.mjs");
    sandbox().rewind(good);
    assertThat(visitor.get("/").statusCode()).isEqualTo(200);

    Sandbox fork = sandbox().fork(1).sandboxes().getFirst();
    adopt(fork.id());
    assertThat(fork.webUrl()).isNotEqualTo(visitor.preview().toString());
    assertThat(new Visitor(fork.webUrl()).get("/").statusCode()).isEqualTo(200);

    String running = service("web").execId();
    cubby.restart(TestInstallation.Part.SERVER);
    assertThat(visitor.get("/after-restart").statusCode()).isEqualTo(200);
    assertThat(service("web").execId()).isEqualTo(running);
    assertThat(
            cubby
                .client()
                .logs()
                .search(LogQuery.of(id).withQuery("after-restart").withWait(PATIENCE))
                .entries())
        .hasSize(1);
  }

  @Test
  void theCommandLineWiresACommandWithItsFolderAndUser() {
    String command = "echo $(id -un) $PWD > /tmp/seen; python3 -m http.server";
    cubby
        .run(
            "wire",
            sandbox().status().id(),
            "job",
            "--port",
            "8000",
            "--cmd",
            command,
            "-C",
            "/srv",
            "-u",
            "user")
        .succeeded();

    patiently()
        .untilAsserted(() -> assertThat(run("cat /tmp/seen; true")).isEqualTo("user /srv\n"));
  }

  @Test
  void onlyAChangeToWhatRunsRestartsACommand() {
    Visitor visitor = EchoApp.serve(sandbox());
    String first = service("web").execId();
    wire(EchoApp.service("web", 3000).inject(false));
    assertThat(service("web").execId()).isEqualTo(first);

    wire(ServiceRequest.named("web").env(Map.of("NAME", "second")));
    assertThat(visitor.seen("/").get("name").asString()).isEqualTo("second");
    String second = service("web").execId();
    assertThat(sandbox().services().restart("web").named("web").execId()).isNotEqualTo(second);

    assertThat(refusal(() -> sandbox().services().delete("wbe")).next()).isEqualTo("It has: web.");
    sandbox().services().delete("web");
    assertThat(visitor.get("/").statusCode()).isEqualTo(404);
    patiently()
        .until(() ->
            sandbox().processes().processes().stream()
                .noneMatch(process -> process.status() == ProcessStatus.RUNNING));
  }

  @Test
  void aServerOnAnotherPortIsPointedOut() {
    EchoApp.copyTo(sandbox());
    Service astray = wire(EchoApp.service("web", 3000).env(Map.of("PORT", "5173"))).named("web");
    assertThat(astray.detail()).contains("not opened port 3000", "listens on 5173");
    assertThat(wire(ServiceRequest.named("web").targetPort(5173)).named("web").state())
        .isEqualTo(Service.State.RUNNING);
  }

  @Test
  void aCommandThatLeavesADaemonCountsAsRunning() {
    EchoApp.copyTo(sandbox());
    Service daemon =
        wire(ServiceRequest.named("web").port(3000).cmd("setsid node echo.mjs &")).named("web");
    assertThat(daemon.state()).isEqualTo(Service.State.RUNNING);
  }

  @Test
  void aLinkWakesItsSandboxFollowsARepointAndSaysWhenItHasEnded() {
    String one = serving("one");
    String other = serving("other");
    Visitor visitor =
        new Visitor(wire(ServiceRequest.named("api").fromBox(one).web(true)).webUrl());
    sandbox(one).park();
    assertThat(run("curl -s api:3000")).contains("\"name\":\"one\"");
    assertThat(sandbox(one).status().links())
        .containsExactly(new ServiceLink("api", id, one, 3000, SandboxStatus.READY));

    wire(ServiceRequest.named("api").fromBox(other));
    assertThat(run("curl -s api:3000")).contains("\"name\":\"other\"");
    assertThat(visitor.seen("/").get("name").asString()).isEqualTo("other");

    sandbox(other).stop();
    assertThat(run("curl -s api:3000")).contains("is terminated");
    assertThat(service("api").detail()).contains("has ended");
  }

  @Test
  void aLinkToAnotherProjectsSandboxIsRefused() {
    try (CubbyClient stranger =
        CubbyClient.create(
            cubby.url(),
            cubby
                .client()
                .createKey(new KeyRequest("stranger", Scope.WRITE, "strangers"))
                .secret())) {
      StartRequest linked =
          StartRequest.builder()
              .service(ServiceRequest.named("db").port(5432).fromBox(id).build())
              .build();
      assertThat(refusal(() -> stranger.start(linked)).code()).isEqualTo(ErrorCode.NOT_FOUND);

      SandboxClient theirs =
          stranger.sandbox(stranger.start(StartRequest.builder().size(0.5).build()).id());
      try {
        assertThat(refusal(() -> theirs.services().wire(linked.services().getFirst())).code())
            .isEqualTo(ErrorCode.NOT_FOUND);
        assertThat(refusal(() -> stranger.logs().tail(LogQuery.of(id))).code())
            .isEqualTo(ErrorCode.NOT_FOUND);
      } finally {
        theirs.stop();
      }
    }
  }

  @Test
  void aVersionRunsInASandboxOfItsOwnForAsLongAsItIsWanted() {
    String author = serving("published");
    String label = "v-" + id.substring(4);
    sandbox(author).publish(new PublishRequest("api", label, null, null));
    assertThat(
            refusal(() -> sandbox(author).publish(new PublishRequest("api", label, null, null)))
                .code())
        .isEqualTo(ErrorCode.CONFLICT);
    sandbox(author).stop();

    String runner =
        wire(ServiceRequest.named("backend").port(80).version("api@" + label))
            .named("backend")
            .fromBox();
    assertThat(run("curl -s backend")).contains("\"name\":\"published\"");
    sandbox(runner).stop();
    patiently().until(() -> !service("backend").fromBox().equals(runner));
    assertThat(run("curl -s backend")).contains("\"name\":\"published\"");

    String replacement = service("backend").fromBox();
    sandbox().stop();
    patiently().until(() -> sandbox(replacement).status().status().isFinal());
    cubby.client().snapshots().delete("api@" + label);
    assertThat(cubby.client().versions("api")).noneMatch(version -> version.label().equals(label));
  }

  private String serving(String name) {
    String other = start(request());
    EchoApp.copyTo(sandbox(other));
    sandbox(other).services().wire(EchoApp.service("api", 3000).env(Map.of("NAME", name)).build());
    return other;
  }

  private ServiceList wire(ServiceRequest.Builder request) {
    return sandbox().services().wire(request.build());
  }

  private Service service(String name) {
    return sandbox().services().list().named(name);
  }
}
