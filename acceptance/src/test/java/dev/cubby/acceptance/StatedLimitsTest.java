package dev.cubby.acceptance;

import static dev.cubby.acceptance.Answers.assertProblem;
import static dev.cubby.acceptance.Answers.assertSays;
import static dev.cubby.acceptance.Answers.json;
import static dev.cubby.acceptance.Answers.names;
import static dev.cubby.acceptance.Answers.succeeded;
import static dev.cubby.acceptance.RequestBodies.bytes;
import static dev.cubby.acceptance.RequestBodies.files;
import static dev.cubby.acceptance.RequestBodies.put;
import static dev.cubby.acceptance.RequestBodies.tarGz;
import static dev.cubby.acceptance.StatedLimit.items;
import static dev.cubby.acceptance.StatedLimit.text;
import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NO_CAPACITY;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.cubby.sdk.ErrorCode;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * A request past a limit that the docs state is refused, is told the limit and the next step, and
 * makes nothing. Each test has a project of its own.
 */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatedLimitsTest {
  private static final int CALLS = 40;

  private static final Pattern STATES_A_LIMIT =
      Pattern.compile("(?i)(at most|up to) \\d|\\b\\d+ (up )?to (\\d|that)");

  /** Fields whose description has a limit, and which {@link StatedLimit} leaves out. */
  private static final Set<String> NOT_IN_THE_TABLE =
      Set.of(
          // More is cut to the limit.
          "listFiles.limit",
          "readFile.limit",
          "LogBatchItem.message",
          "LogBatchItem.stack",
          "LogBatchItem.url",
          "ShotRequest.fullPage",
          "ShotRequest.record",
          // A larger build runs, and is not cached.
          "BuildRequest.dir",
          // It needs a session, and has a test of its own.
          "PasswordChange.password");

  private static TestInstallation cubby;
  private static HttpClient http;

  /** It answers nothing, so a pull from it stays in progress. */
  private static ServerSocket silentRegistry;

  private static int projects;
  private PlainProject project;

  @BeforeAll
  static void up() throws IOException {
    http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    silentRegistry = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    cubby =
        TestInstallation.start(
            Map.ofEntries(
                Map.entry("pool.size", "0"),
                Map.entry("disk.driver", "directory"),
                Map.entry("size.memory", "256 MiB"),
                Map.entry("prompt.command", "sleep 600"),
                Map.entry("image.private-registries", "http://" + registry()),
                Map.entry("call.max-concurrent", Integer.toString(CALLS)),
                Map.entry("exec.max-concurrent", "3"),
                Map.entry("preview.connections", "3"),
                Map.entry("review.max-bytes", "100"),
                Map.entry("snapshot.max-count", "2"),
                Map.entry("snapshot.max-bytes", "8 MiB"),
                Map.entry("workspace.max-count", "3")));
  }

  @AfterAll
  static void down() throws IOException {
    http.shutdownNow();
    silentRegistry.close();
    cubby.close();
  }

  @BeforeEach
  void makeProject() {
    project = PlainProject.create(cubby, http, "p" + ++projects);
  }

  @AfterEach
  void stopSandboxes() {
    project
        .sandboxes()
        .forEach(each -> project.ok("DELETE /v1/sandboxes/" + each.get("id").asString(), ""));
  }

  @TestFactory
  Stream<DynamicTest> aFieldPastItsLimitIsRefused() {
    project.start("resting");
    String running = project.start("running");
    String execId = project.run(running, "true");
    String invitation = project.invitation();
    String shared =
        project.ok("POST " + running + "/reviews", review(0)).get("shareUrl").asString();
    return StatedLimit.all("/v1/shared/" + shared.replaceAll(".*/", "") + "/answer").stream()
        .map(row ->
            dynamicTest(
                row.field() + ": " + row.limit(),
                () -> {
                  project.ok("POST /v1/sandboxes/resting/park", "");
                  assertRefused(
                      row.code(),
                      row.limit(),
                      () ->
                          project.send(
                              row.route().replace("{execId}", execId),
                              row.body().replace("{invitation}", invitation)));
                }));
  }

  @Test
  void theTableHasEachLimitThatTheOpenApiDocumentStatesForAField() {
    JsonNode document = project.ok("GET /v1/openapi.json", "");
    Map<String, String> stated = new TreeMap<>();
    for (JsonNode path : document.get("paths")) {
      for (JsonNode operation : path) {
        for (JsonNode parameter : operation.path("parameters")) {
          stated.put(
              operation.get("operationId").asString() + "." + parameter.path("name").asString(),
              parameter.path("description").asString());
        }
        describeFields(document, operation.path("requestBody"), stated);
      }
    }
    stated.values().removeIf(STATES_A_LIMIT.asPredicate().negate());
    assertThat(stated).containsKeys(NOT_IN_THE_TABLE.toArray(String[]::new));
    stated.keySet().removeAll(NOT_IN_THE_TABLE);

    List<StatedLimit> table = StatedLimit.all("");
    assertThat(stated.entrySet())
        .allSatisfy(field ->
            assertThat(table)
                .filteredOn(row -> row.field().equals(field.getKey()))
                .map(StatedLimit::limit)
                .as("the limits tested for %s", field)
                .anyMatch(limit -> names(field.getValue(), limit)));
  }

  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          50    | /v1/environments            | {'name': 'e#'}
          200   | /v1/devices                 | {'deviceId': 'd#', 'address': 'd#.test'}
          100   | /v1/invitations             | {}
          100   | /v1/feedback                | {'message': 'm#'}
          3     | /v1/workspaces              | {'name': 'w#'}
          100   | /v1/sandboxes/s/uploads     | {'path': 'f#'}
          2     | /v1/sandboxes/s/checkpoints | {'name': 'c#'}
          10000 | /v1/supervisors             | {'conversation': 'c#', 'provider': 'codex', \
          'acceptsGuests': false, 'state': 'active', 'turn': 1, 'deliveries': []}
          """)
  void oneTooManyIsRefused(int most, String path, String body) {
    if (path.startsWith("/v1/sandboxes/")) {
      project.start("s");
    }
    assertTakes(
        most, number -> project.send("POST " + path, body.replace("#", Integer.toString(number))));
  }

  @Test
  void aProjectHasAThousandKeys() {
    IntStream.range(1, 1000).forEach(_ -> project.ok("POST /v1/keys", "{'name': 'k'}"));
    assertRefused(NO_CAPACITY, "1,000", () -> project.send("POST /v1/keys", "{'name': 'k'}"));
  }

  @Test
  @Order(Integer.MAX_VALUE) // It leaves no room for another test's project.
  void anInstallationHasAThousandProjects() {
    IntStream.range(project.ok("GET /v1/projects", "").get("projects").size(), 1000)
        .forEach(number -> project.ok("POST /v1/projects", "{'name': 'more" + number + "'}"));
    assertRefused(
        NO_CAPACITY, "1,000", () -> project.send("POST /v1/projects", "{'name': 'last'}"));
  }

  @Test
  void secretsAreLimitedTogether() {
    IntFunction<String> secret =
        number -> "{'name': 'S" + number + "', 'value': '" + text(31 << 10) + "'}";
    IntStream.range(0, 16).forEach(number -> project.ok("POST /v1/secrets", secret.apply(number)));
    assertRefused(TOO_LARGE, "512 KiB", () -> project.send("POST /v1/secrets", secret.apply(16)));
  }

  @Test
  void snapshotsAreLimitedTogether() {
    String sandbox = project.start("s");
    project.run(sandbox, "head -c 9M /dev/urandom > large");
    project.ok("POST " + sandbox + "/checkpoints", "{'name': 'first'}");
    assertRefused(
        NO_CAPACITY,
        "8 MiB",
        () -> project.send("POST " + sandbox + "/checkpoints", "{'name': 'next'}"));
  }

  @Test
  void aReviewTooManyGetsNoPreviewAndARepeatStillWorks() {
    String first = project.start("s0");
    IntStream.range(0, 10)
        .forEach(number -> project.ok("POST " + first + "/reviews", review(number)));
    assertRefused(
        NO_CAPACITY,
        "10",
        () -> project.send("POST " + first + "/reviews", "{'port': 81, 'waitSec': 0}"));

    for (int count = 1; count < 20; count++) {
      String next = project.start("s" + count);
      IntStream.range(0, 10)
          .forEach(number -> project.ok("POST " + next + "/reviews", review(number)));
    }
    String last = project.start("last");
    assertRefused(NO_CAPACITY, "200", () -> project.send("POST " + last + "/reviews", review(0)));
    project.ok("POST " + first + "/reviews", review(0));
  }

  @Test
  void aNewPasswordHasTheLimitsOfTheFirst() {
    HttpResponse<String> joined =
        project.send(
            "POST /v1/join",
            "{'token': '%s', 'name': 'bob', 'password': 'long enough'}"
                .formatted(project.invitation()));
    String cookie = joined.headers().firstValue("Set-Cookie").orElseThrow().replaceAll(";.*", "");
    String proof = json(joined).get("proof").asString();
    for (int length : List.of(7, 201)) {
      String change = "{'current': 'long enough', 'password': '%s'}".formatted(text(length));
      assertRefused(
          INVALID,
          "8 to 200",
          () ->
              project.send(
                  project
                      .anonymous("POST /v1/session/password", bytes(change))
                      .headers("Cookie", cookie, "X-Cubby-Proof", proof)));
    }
    project.ok("POST /v1/session", "{'name': 'bob', 'password': 'long enough'}");
  }

  @Test
  void unfinishedPromptsAreLimited() {
    String prompt = "{'prompt': 'hi', 'waitSec': 0}";
    IntStream.range(0, 3).forEach(_ -> project.ok("POST /v1/prompts", prompt));
    assertProblem(NO_CAPACITY, "3", project.send("POST /v1/prompts", prompt));
    assertThat(project.ok("GET /v1/agent-sandbox", "").get("prompts")).hasSize(3);
  }

  @Test
  void pullsAtOnceAreLimited() {
    assertTakes(
        8,
        number ->
            project.send(
                "POST /v1/images/pulls",
                "{'name': '%s/app%d', 'waitSec': 0}".formatted(registry(), number)));
  }

  @Test
  void anImageArchiveWithTooMuchInItLoadsNothing() throws IOException {
    Map<String, TestImage> images = new HashMap<>();
    for (int number = 0; number <= 100; number++) {
      images.put(
          "app:" + number, TestImage.of(tarGz(Stream.of(new TarArchiveEntry("f" + number)))));
    }
    ByteArrayOutputStream layered = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(layered)) {
      put(tar, "config", "{}");
      put(tar, "layer", "");
      put(
          tar,
          "manifest.json",
          "[{'Config': 'config', 'RepoTags': ['app:1'], 'Layers': [%s]}]"
              .formatted(items(257, "'layer'")));
    }

    Map.of(
            "100 images", TestImage.oldDockerArchive(images),
            "256 layers", layered.toByteArray(),
            "10,000 files", tarGz(files(10_001)))
        .forEach((limit, archive) ->
            assertRefused(
                TOO_LARGE,
                limit,
                () -> project.send(project.request("PUT /v1/images/archive", archive))));
  }

  @Test
  void anUploadedArchiveWithTooMuchInItUnpacksNothing() throws IOException {
    String sandbox = project.start("s");
    String link =
        "PUT "
            + URI.create(
                    project
                        .ok("POST " + sandbox + "/uploads", "{'path': 'in/'}")
                        .get("url")
                        .asString())
                .getPath();
    byte[] deep = tarGz(Stream.of(new TarArchiveEntry("d/".repeat(101) + "f")));
    byte[] many = tarGz(files(200_001));
    byte[] links =
        tarGz(
            IntStream.rangeClosed(0, 20_000)
                .mapToObj(number -> {
                  TarArchiveEntry entry =
                      new TarArchiveEntry("l" + number, TarConstants.LF_SYMLINK);
                  entry.setLinkName("f");
                  return entry;
                }));

    assertProblem(INVALID, "100 folders", project.send(project.anonymous(link, deep)));
    assertProblem(TOO_LARGE, "200,000 entries", project.send(project.anonymous(link, many)));
    assertProblem(TOO_LARGE, "20,000 links", project.send(project.anonymous(link, links)));
    project.run(sandbox, "test -z \\\"$(ls -A)\\\"");
  }

  @Test
  void aFileTooLargeToEditAndAFolderTooLargeToListAreRefused() {
    String sandbox = project.start("s");
    project.run(sandbox, "echo old > large; truncate -s 8388609 large");
    project.run(sandbox, "mkdir many; cd many; seq 100001 | xargs touch");

    assertProblem(
        TOO_LARGE,
        "8 MiB",
        project.send(
            "POST " + sandbox + "/files/edit", "{'path': 'large', 'old': 'old', 'new': 'new'}"));
    project.run(sandbox, "grep -q old large");
    assertProblem(
        TOO_LARGE, "100,000", project.send("GET " + sandbox + "/files/list?path=many", ""));
    assertProblem(
        TOO_LARGE,
        "100,000",
        project.send("POST " + sandbox + "/files/survey", "{'path': 'many'}"));
  }

  @Test
  void aRequestWithTooMuchInItsEnvelopeIsRefused() {
    String start = "POST /v1/sandboxes";
    assertRefused(
        TOO_LARGE,
        "20,000",
        () -> project.send(start, "{'secrets': [%s]}".formatted(items(20_000, "'S'"))));
    assertRefused(TOO_LARGE, "500", () -> project.send(start, "[".repeat(501)));
    assertSays(413, "20,000", project.send("POST /mcp", "[%s]".formatted(items(20_000, "1"))));
    assertRefused(
        INVALID,
        "32 KiB",
        () -> project.send(project.request(start, bytes("{}")).header("X-A", text(33 << 10))));
    assertRefused(
        TOO_LARGE,
        "200 characters",
        () ->
            project.send(
                project.request(start, bytes("{}")).header("X-Cubby-Conversation", text(201))));
  }

  @Test
  void aBodyThatWillBeTooLargeIsRefusedBeforeItIsSent() throws IOException {
    try (Socket socket = project.announce((8 << 20) + 1, "")) {
      assertThat(socket.getInputStream().readAllBytes())
          .asString(UTF_8)
          .startsWith("HTTP/1.1 413")
          .contains("too_large", "8 MiB");
    }
  }

  @Test
  void anUploadThatWillBeTooLargeIsRefusedBeforeItIsSent() throws IOException {
    String sandbox = project.start("s");
    URI link =
        URI.create(
            project.ok("POST " + sandbox + "/uploads", "{'path': 'f'}").get("url").asString());
    for (String path :
        List.of(
            sandbox + "/files?path=f",
            sandbox + "/archive?path=folder",
            link.getPath(),
            "/v1/images/archive",
            "/v1/snapshots/s/archive")) {
      try (Socket socket = project.announce("PUT " + path, 1L << 40, "Expect: 100-continue\r\n")) {
        assertThat(socket.getInputStream().readAllBytes())
            .asString(UTF_8)
            .as(path)
            .startsWith("HTTP/1.1 413")
            .contains("too_large", "GiB");
      }
    }
    succeeded(project.send(project.anonymous("PUT " + link.getPath(), bytes("small"))));
  }

  @Test
  void aCallTooManyIsRefusedWhileTheOthersWait() throws IOException {
    List<Socket> held = new ArrayList<>();
    try {
      BufferedReader answer;
      do {
        assertThat(held).hasSizeLessThanOrEqualTo(CALLS);
        held.add(project.announce(2, "Expect: 100-continue\r\n"));
        answer = new BufferedReader(new InputStreamReader(held.getLast().getInputStream(), UTF_8));
      } while (answer.readLine().startsWith("HTTP/1.1 100"));
      assertThat(answer.lines())
          .anyMatch(line -> line.contains("no_capacity") && names(line, CALLS + " calls"));
    } finally {
      for (Socket socket : held) {
        socket.close();
      }
    }
    SandboxFixture.patiently().until(cubby::isHealthy);
    assertThat(project.sandboxes()).isEmpty();
  }

  @Test
  void aPreviewRequestTooManyIsRefusedWhileTheOthersWait() {
    String sandbox = project.start("s");
    project.ok(
        "POST " + sandbox + "/services",
        "{'name': 'web', 'port': 80, 'web': true, 'cmd': 'python3 -c \\\"import socket, time;"
            + " s = socket.create_server((str(), 80)); time.sleep(600)\\\"'}");
    Visitor visitor = new Visitor(project.ok("GET " + sandbox, "").get("webUrl").asString());
    CompletableFuture<HttpResponse<String>> first = new CompletableFuture<>();
    for (int count = 0; count < 4; count++) {
      var _ =
          http.sendAsync(visitor.request("/").build(), HttpResponse.BodyHandlers.ofString())
              .thenAccept(first::complete);
    }
    HttpResponse<String> refusal = first.join();
    assertThat(refusal.statusCode()).isEqualTo(503);
    assertThat(refusal.body())
        .contains("too many requests open", "Try again", "preview.connections");
  }

  @Test
  void aWebSocketMessageThatIsTooLargeClosesTheSocket() {
    String sandbox = project.start("s");
    Map<String, Object> before = project.state();
    CompletableFuture<String> closed = new CompletableFuture<>();
    WebSocket socket =
        http.newWebSocketBuilder()
            .header("Authorization", "Bearer " + project.key())
            .buildAsync(
                URI.create(cubby.url().replace("http", "ws") + sandbox + "/attach"),
                new WebSocket.Listener() {
                  @Override
                  public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
                    closed.complete(status + " " + reason);
                    return null;
                  }

                  @Override
                  public void onError(WebSocket from, Throwable error) {
                    closed.completeExceptionally(error);
                  }
                })
            .join();
    String command = "{\"cmd\": \"true\"}";
    var _ = socket.sendText(command + " ".repeat((1 << 20) + 1 - command.length()), true);

    assertThat(closed.join()).startsWith("1009 ").matches(reason -> names(reason, "1,048,576"));
    assertThat(project.state()).isEqualTo(before);
  }

  @Test
  void anMcpBatchThatIsTooLongRunsNone() {
    String call =
        "{'jsonrpc': '2.0', 'id': #, 'method': 'tools/call', 'params': {'name': 'sandbox_start',"
            + " 'arguments': {'goal': 'g'}}}";
    HttpResponse<String> refusal = project.send("POST /mcp", "[" + items(17, call) + "]");
    assertSays(400, "16 messages", refusal);
    assertThat(json(refusal).at("/error/code").asInt()).isEqualTo(-32600);
    assertThat(project.sandboxes()).isEmpty();
  }

  @Test
  void anOAuthRegistrationWithTooMuchInItIsRefused() {
    String route = "POST /oauth/register";
    assertSays(
        413, "16 KiB", project.send(route, "{'client_name': '%s'}".formatted(text(16 << 10))));
    assertSays(
        400,
        "10 redirect_uris",
        project.send(
            route, "{'redirect_uris': [%s]}".formatted(items(11, "'https://app.test/#'"))));
  }

  @Test
  void e2bTemplatesAreLimited() {
    String request = "POST /v3/templates";
    assertSays(
        400,
        "100",
        project.e2b(request, "{'name': 't', 'tags': [%s]}".formatted(items(101, "'t#'"))));

    List<JsonNode> builds =
        IntStream.range(0, 100)
            .mapToObj(_ -> json(succeeded(project.e2b(request, "{'name': 't'}"))))
            .toList();
    assertSays(429, "100 builds", project.e2b(request, "{'name': 't'}"));

    String template = "/templates/" + builds.getFirst().get("templateID").asString();
    IntFunction<String> begin =
        number -> "POST /v2" + template + "/builds/" + builds.get(number).get("buildID").asString();
    String steps = items(257, "{'type': 'RUN', 'args': ['true']}");
    assertSays(
        413,
        "256 steps",
        project.e2b(begin.apply(0), "{'fromImage': 'slim', 'steps': [" + steps + "]}"));

    String stalling = "{'fromImage': '%s/app'}".formatted(registry());
    IntStream.range(0, 8).forEach(number -> succeeded(project.e2b(begin.apply(number), stalling)));
    assertSays(429, "8 builds", project.e2b(begin.apply(8), stalling));

    IntStream.range(0, 5000)
        .forEach(number -> succeeded(project.e2b("GET " + template + "/files/h" + number, "")));
    assertSays(429, "5,000 uploads", project.e2b("GET " + template + "/files/last", ""));
  }

  @Test
  void e2bWatchesAreLimited() {
    HttpRequest.Builder watch =
        project.toNewE2bSandbox("POST /filesystem.Filesystem/CreateWatcher", "{'path': '/tmp'}");
    IntStream.range(0, 32).forEach(_ -> succeeded(project.send(watch)));
    assertSays(429, "32 watches", project.send(watch));
  }

  @Test
  void anE2bWriteThatWillBeTooLargeIsRefusedBeforeItIsSent() throws IOException {
    StringBuilder headers = new StringBuilder("Expect: 100-continue\r\n");
    project
        .toNewE2bSandbox("POST /files", "")
        .build()
        .headers()
        .map()
        .forEach((name, values) -> headers.append(name + ": " + values.getFirst() + "\r\n"));
    try (Socket socket = project.announce("POST /files?path=f", 1L << 40, headers.toString())) {
      assertThat(socket.getInputStream().readAllBytes())
          .asString(UTF_8)
          .startsWith("HTTP/1.1 413")
          .contains("GiB");
    }
  }

  @Test
  void anE2bWriteStopsAtItsLimitOfFiles() {
    String part =
        "\r\n--b\r\nContent-Disposition: form-data; name=file; filename='/tmp/in/#'\r\n\r\n";
    HttpRequest.Builder write =
        project
            .toNewE2bSandbox("POST /files", items(10_001, part) + "\r\n--b--\r\n")
            .setHeader("Content-Type", "multipart/form-data; boundary=b");
    assertSays(413, "10,000 files", project.send(write));
    project.run(
        "/v1/sandboxes/" + project.sandboxes().get(0).get("id").asString(),
        "test $(ls /tmp/in | wc -l) = 10000");
  }

  private void assertTakes(int most, IntFunction<HttpResponse<String>> request) {
    IntStream.range(0, most).forEach(number -> succeeded(request.apply(number)));
    assertRefused(NO_CAPACITY, Integer.toString(most), () -> request.apply(most));
  }

  private void assertRefused(ErrorCode code, String limit, Supplier<HttpResponse<String>> request) {
    Map<String, Object> before = project.state();
    assertProblem(code, limit, request.get());
    assertThat(project.state()).containsExactlyInAnyOrderEntriesOf(before);
  }

  private static void describeFields(JsonNode document, JsonNode part, Map<String, String> into) {
    for (JsonNode reference : part.findValues("$ref")) {
      JsonNode schema = document.at(reference.asString().substring(1));
      String name = reference.asString().replaceAll(".*/", "");
      schema
          .path("properties")
          .forEachEntry(
              (field, about) -> into.put(name + "." + field, about.path("description").asString()));
      describeFields(document, schema, into);
    }
  }

  private static String review(int number) {
    return "{'what': 'Look %d', 'port': 80, 'waitSec': 0}".formatted(number);
  }

  private static String registry() {
    return "127.0.0.1:" + silentRegistry.getLocalPort();
  }
}
