package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.ChartInstallation.Replica;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EditRequest;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Any replica serves any call, and none is needed. */
class ClusterReplicasTest extends ClusterFixture {
  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private Replica one;
  private Replica other;

  @BeforeEach
  void findReplicas() {
    cubby.awaitReplicas();
    one = cubby.replicas().getFirst();
    other = cubby.replicas().getLast();
  }

  @Test
  void twentyStartsOfOneNameMakeOneSandbox() throws Exception {
    List<Sandbox> answers =
        atOnce(
            20,
            (client, at) -> {
              Sandbox sandbox =
                  client.start(StartRequest.builder().name("one").goal("Be one").size(0.5).build());
              run(client.sandbox(sandbox.id()), "touch " + at);
              return sandbox;
            });

    assertThat(answers).map(Sandbox::id).containsOnly(answers.getFirst().id());
    assertThat(answers).filteredOn(Sandbox::created).hasSize(1);
    assertThat(run(cubby.client().sandbox("one"), "ls | wc -l")).isEqualTo("20\n");
    assertThat(cubby.inSandboxes("get", "pods", "-l", "cubby.dev/sandbox", "-o", "name"))
        .hasLineCount(1);
  }

  @Test
  void editsAndAKeyedExecutionThroughBothHappenOnceEach() throws Exception {
    SandboxClient sandbox = start();
    String id = sandbox.status().id();
    run(sandbox, "seq -f '<%g>' 0 19 > list");

    atOnce(
        20,
        (client, at) ->
            client.sandbox(id).files().edit(new EditRequest("list", "<" + at + ">", "done")));
    List<Execution> runs =
        atOnce(
            6,
            (client, _) ->
                client
                    .sandbox(id)
                    .run(
                        ExecuteRequest.program("sh", "-c", "sleep 3; echo ran >> runs")
                            .key("once")
                            .build()));

    assertThat(run(sandbox, "uniq -c list; cat runs").strip()).isEqualTo("20 done\nran");
    assertThat(runs).map(Execution::state).containsOnly(Execution.State.SUCCEEDED);
  }

  @Test
  void killingAReplicaLosesNeitherItsCommandNorItsOutput() throws Exception {
    String id = one.client().start(StartRequest.builder().build()).id();
    // Far more than a guest would keep for a server that is only restarting.
    String cmd = "seq 1 1000; while [ ! -e go ]; do sleep 0.1; done; seq 1001 1000000; exit 7";
    ExecResult begun =
        one.client()
            .sandbox(id)
            .exec(ExecRequest.shell(cmd).waitUpTo(Duration.ofSeconds(1)).build());
    SandboxClient sandbox = other.client().sandbox(id);

    kill(one);
    run(sandbox, "touch go");

    ProcessClient process = sandbox.process(begun.execId());
    assertThat(process.await(SandboxFixture.PATIENCE).exitCode()).isEqualTo(7);
    StringBuilder output = new StringBuilder();
    process.stream(
        null,
        false,
        event -> output.append(event.data() == null ? "" : new String(event.data(), UTF_8)));
    assertThat(DigestUtils.sha256Hex(output.toString()))
        .as("the hash of %d characters", output.length())
        .isEqualTo(DigestUtils.sha256Hex(SandboxFixture.numbers(1, 1_000_000)));

    sandbox.renew(new RenewRequest(1L, null));
    awaitStatus(sandbox, SandboxStatus.EXPIRED);
  }

  @Test
  void aReplicaThatIsAskedToEndAnswersItsCallsFirst() throws Exception {
    SandboxClient sandbox = start();
    String id = sandbox.status().id();
    Future<String> waiting =
        threads.submit(() -> run(one.client().sandbox(id), "touch begun; sleep 12; echo whole"));
    run(other.client().sandbox(id), "until [ -e begun ]; do sleep 0.1; done");

    cubby.kubectl("delete", "pod", one.pod());

    assertThat(waiting.get()).isEqualTo("whole\n");
    cubby.awaitReplicas();
  }

  @Test
  void anUpgradeReplacesBothAndKeepsSandboxesKeysAndOnePool() {
    SandboxClient sandbox = start();
    String id = sandbox.status().id();
    ExecResult begun =
        sandbox.exec(
            ExecRequest.shell("while [ ! -e go ]; do sleep 0.1; done; echo through")
                .background(true)
                .build());

    cubby.upgrade(
        Map.of(
            "instructions", "Be \"brief\".\n",
            "toolchains", Map.of("own.sh", "echo own > /own\n"),
            "sandboxes",
                Map.of(
                    "pod",
                    Map.of("tolerations", List.of(Map.of("key", "spare", "operator", "Exists"))))));

    assertThat(cubby.replicas()).map(Replica::pod).doesNotContain(one.pod(), other.pod());
    SandboxClient after = cubby.replicas().getFirst().client().sandbox(id);
    run(after, "touch go");
    assertThat(after.process(begun.execId()).await(SandboxFixture.PATIENCE).stdout())
        .isEqualTo("through\n");
    assertThat(after.status().instructions()).contains("Be \"brief\".");
    cubby.renewClient();
    assertThat(run(start(StartRequest.builder().toolchains(List.of("own"))), "cat /own"))
        .isEqualTo("own\n");
    SandboxFixture.patiently()
        .pollInterval(Duration.ofSeconds(1))
        .during(Duration.ofSeconds(4))
        .until(() -> cubby.query("SELECT COUNT(*) FROM pods WHERE state = 'WARM'"), "2"::equals);
  }

  @Test
  void aReviewThatIsAwaitedOnOneIsAnsweredOnTheOther() throws Exception {
    SandboxClient sandbox = start();
    EchoApp.serve(sandbox);
    Review asked = sandbox.review(new ReviewRequest("Look", null, null, null, 0.0));
    Future<Review> waiting =
        threads.submit(
            () -> one.client().inbox().awaitReview(asked.reviewId(), Duration.ofSeconds(40)));

    post(
        other,
        "/v1/shared/%s/answer".formatted(asked.shareUrl().replaceAll(".*/", "")),
        Map.of("verdict", "approved"));

    assertThat(waiting.get().reportId()).isNotNull();
  }

  @Test
  void eachStepOfOAuthMayReachAnotherReplica() {
    String link = one.client().members().invite(new InvitationRequest(Scope.OWNER, null)).url();
    HttpResponse<String> joined =
        post(
            other,
            "/v1/join",
            Map.of(
                "token",
                URI.create(link).getFragment(),
                "name",
                "owner",
                "password",
                "a long password"),
            "Origin",
            cubby.url());
    String client =
        body(post(one, "/oauth/register", Map.of("redirect_uris", List.of("http://127.0.0.1/"))))
            .get("client_id")
            .asString();
    // The example of RFC 7636.
    String query =
        "response_type=code&code_challenge_method=S256&code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&client_id="
            + client;
    HttpResponse<String> approved =
        post(
            one,
            "/v1/session/consent/approve",
            Map.of("query", query, "project", "default", "scope", "read"),
            "Origin",
            cubby.url(),
            "Cookie",
            joined.headers().firstValue("Set-Cookie").orElseThrow().replaceFirst(";.*", ""),
            "X-Cubby-Proof",
            body(joined).get("proof").asString());
    JsonNode first =
        token(
            other,
            "grant_type=authorization_code&code_verifier=dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk&client_id=%s&%s"
                .formatted(client, URI.create(body(approved).get("url").asString()).getRawQuery()));
    JsonNode second =
        token(
            one,
            "grant_type=refresh_token&client_id=%s&refresh_token=%s"
                .formatted(client, first.get("refresh_token").asString()));

    HttpResponse<String> tools =
        post(
            other,
            "/mcp",
            Map.of("jsonrpc", "2.0", "id", 1, "method", "tools/list"),
            "Accept",
            "application/json, text/event-stream",
            "Authorization",
            "Bearer " + second.get("access_token").asString());
    assertThat(tools.body()).contains("sandbox_list");
  }

  @Test
  void aWatchAndACommandOfE2bAreFollowedFromTheOther() throws Exception {
    String key = cubby.run("key", "create", "--e2b").succeeded().stdout().strip();
    JsonNode made = body(post(one, "/sandboxes", Map.of("templateID", "base"), "X-API-Key", key));
    String[] access = {
      "E2b-Sandbox-Id",
      made.get("sandboxID").asString(),
      "E2b-Sandbox-Port",
      "49983",
      "X-Access-Token",
      made.get("envdAccessToken").asString()
    };
    String files = "/filesystem.Filesystem/";
    JsonNode watcher = body(post(one, files + "CreateWatcher", Map.of("path", "/tmp"), access));
    String script = "until [ -e /tmp/go ]; do sleep 0.1; done; echo late";
    try (InputStream _ =
            stream(
                one,
                "Start",
                Map.of(
                    "tag",
                    "it",
                    "process",
                    Map.of("cmd", "/bin/sh", "args", List.of("-c", script))),
                access);
        InputStream joined =
            stream(other, "Connect", Map.of("process", Map.of("tag", "it")), access)) {
      post(other, files + "MakeDir", Map.of("path", "/tmp/go"), access);

      assertThat(new String(joined.readAllBytes(), UTF_8))
          .contains(
              Base64.getEncoder().encodeToString("late\n".getBytes(UTF_8)), "\"exited\":true");
    }
    assertThat(post(other, files + "GetWatcherEvents", watcher, access).body())
        .contains("\"go\"", "CREATE");
    post(other, files + "RemoveWatcher", watcher, access);
    assertThat(
            send(
                    one,
                    files + "GetWatcherEvents",
                    "application/json",
                    json(watcher),
                    HttpResponse.BodyHandlers.ofString(),
                    access)
                .statusCode())
        .isEqualTo(404);
  }

  /** With no time to hand anything over, and not to come back under its name. */
  private void kill(Replica replica) {
    ProcessHandle server =
        ProcessHandle.allProcesses()
            .filter(
                process -> process.info().command().orElse("").equals("/opt/cubby/java/bin/java"))
            .filter(process ->
                Outcome.text(Path.of("/proc/%d/environ".formatted(process.pid())))
                    .contains("HOSTNAME=" + replica.pod()))
            .findFirst()
            .orElseThrow();
    Outcome.of("kill", "-STOP", Long.toString(server.pid())).succeeded();
    cubby.kubectl("delete", "pod", replica.pod(), "--force");
    server.destroyForcibly();
  }

  private <T> List<T> atOnce(int count, BiFunction<CubbyClient, Integer, T> call) throws Exception {
    List<Future<T>> answers =
        IntStream.range(0, count)
            .mapToObj(
                at -> threads.submit(() -> call.apply((at % 2 == 0 ? one : other).client(), at)))
            .toList();
    List<T> all = new ArrayList<>();
    for (Future<T> answer : answers) {
      all.add(answer.get());
    }
    return all;
  }

  /** Returns once the stream's first message has begun. */
  private static InputStream stream(
      Replica replica, String method, Object request, String... headers) throws IOException {
    byte[] message = json(request);
    byte[] envelope =
        ByteBuffer.allocate(5 + message.length)
            .put((byte) 0)
            .putInt(message.length)
            .put(message)
            .array();
    InputStream stream =
        send(
                replica,
                "/process.Process/" + method,
                "application/connect+json",
                envelope,
                HttpResponse.BodyHandlers.ofInputStream(),
                headers)
            .body();
    assertThat(stream.read()).as("the flags of a message that is not the last").isZero();
    return stream;
  }

  private static JsonNode token(Replica replica, String form) {
    return body(
        send(
            replica,
            "/oauth/token",
            "application/x-www-form-urlencoded",
            form.getBytes(UTF_8),
            HttpResponse.BodyHandlers.ofString()));
  }

  private static HttpResponse<String> post(
      Replica replica, String path, Object request, String... headers) {
    HttpResponse<String> response =
        send(
            replica,
            path,
            "application/json",
            json(request),
            HttpResponse.BodyHandlers.ofString(),
            headers);
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
    return response;
  }

  private static <T> HttpResponse<T> send(
      Replica replica,
      String path,
      String type,
      byte[] body,
      HttpResponse.BodyHandler<T> reader,
      String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(replica.url() + path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", type)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    return Visitor.send(headers.length == 0 ? request : request.headers(headers), reader);
  }

  private static byte[] json(Object value) {
    return Json.MAPPER.writeValueAsBytes(value);
  }

  private static JsonNode body(HttpResponse<String> response) {
    return Json.MAPPER.readTree(response.body());
  }

  @Test
  void aDatabaseThatWasAwayLongerThanALeaseCostsNoCommandAndMovesNoSandbox() {
    String id = one.client().start(StartRequest.builder().build()).id();
    ExecResult begun =
        one.client()
            .sandbox(id)
            .exec(ExecRequest.shell("sleep 5; seq 1 500000").background(true).build());
    String holder = "SELECT holder FROM sandboxes WHERE id = '%s'".formatted(id);

    cubby.whileDatabaseIsAway(Duration.ofSeconds(36));

    SandboxClient sandbox = other.client().retryingFor(Duration.ofMinutes(1)).sandbox(id);
    SandboxFixture.patiently()
        .ignoreExceptions()
        .until(
            () -> sandbox.process(begun.execId()).await(Duration.ofSeconds(5)),
            result -> !result.stillRunning());
    StringBuilder output = new StringBuilder();
    sandbox.process(begun.execId()).stream(
        null,
        false,
        event -> output.append(event.data() == null ? "" : new String(event.data(), UTF_8)));
    assertThat(output.length()).isEqualTo(SandboxFixture.numbers(1, 500_000).length());
    assertThat(cubby.query(holder)).isEqualTo(one.pod());
    assertThat(cubby.replicas()).map(Replica::pod).containsExactly(one.pod(), other.pod());
    cubby.awaitReplicas();
  }
}
