package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the served OpenAPI document against what the routes really do. */
abstract class OpenApiTest extends SandboxFixture {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  final Map<String, String> parameters = new HashMap<>();
  private final Set<String> called = new HashSet<>();
  private JsonNode document;
  private String cookie = "";
  private String proof = "";
  String key;

  private record Operation(String method, String path, JsonNode description) {
    String name() {
      return description.get("operationId").asString();
    }
  }

  @BeforeEach
  void fetchDocument() throws Exception {
    key = cubby.key();
    document =
        Json.MAPPER.readTree(
            http.send(
                    HttpRequest.newBuilder(URI.create(cubby.url() + "/v1/openapi.json")).build(),
                    HttpResponse.BodyHandlers.ofString())
                .body());
    parameters.putAll(Map.of("{id}", id, "{execId}", "none", "{keyId}", "none"));
    parameters.putAll(Map.of("{pullId}", "none", "{snapshot}", "none"));
  }

  @AfterEach
  void closeClient() {
    http.close();
  }

  @Test
  void everyOperationAnswersAsItIsDescribed(@TempDir Path scratch) throws Exception {
    call("getHealth", "", "");
    call("getOpenApi", "", "");
    parameters.put(
        "{id}",
        call("startSandbox", "", "{\"name\": \"described\", \"ttlSeconds\": 600}")
            .get("id")
            .asString());
    call("listSandboxes", "?all=true", "");
    call("renewSandbox", "", "{\"idleTimeoutMin\": 5}");
    parameters.put(
        "{execId}",
        call("exec", "", "{\"cmd\": \"echo up; cat\", \"readyLog\": \"up\"}")
            .get("execId")
            .asString());
    call("writeProcessInput", "", "{\"input\": \"x\"}");
    for (String name :
        List.of(
            "listProcesses",
            "readOutput",
            "streamOutput",
            "stopProcess",
            "awaitProcess",
            "getSandbox",
            "listSteps")) {
      call(name, "", "");
    }
    ArtifactOperations.callAll(this);
    call("uploadFile", "?path=a/b&mode=600", "text");
    call("editFile", "", "{\"path\": \"a/b\", \"old\": \"x\", \"new\": \"s\"}");
    for (String name : List.of("downloadFile", "statFile", "readFile")) {
      call(name, "?path=a/b", "");
    }
    call("listFiles", "?path=a", "");
    call("surveyFiles", "", "{\"path\": \".\", \"digests\": true}");
    call("listContexts", "", "");
    BuildOperations.callAll(this);
    ImageOperations.callAll(this, scratch);
    call("uploadFolder", "?path=copy", call("downloadFolder", "?path=a", "").asString());
    PortOperations.callAll(this);
    WorkspaceOperations.callAll(this);
    CheckpointOperations.callAll(this);
    ServiceOperations.callAll(this);
    JobOperations.callAll(this);
    TeamOperations.callAll(this);
    assertThat(call("stopSandbox", "?dryRun", "").get("status").asString()).isEqualTo("ready");
    call("stopSandbox", "", "");
    parameters.put(
        "{keyId}", call("createKey", "", "{\"name\": \"described\"}").get("id").asString());
    call("getSpace", "", "");
    call("listKeys", "", "");
    call("revokeKey", "", "");

    PromptOperations.callAll(this);
    MemberOperations.callAll(this);
    // The rest are covered by the tests that attach, those with a browser, and those with Jupyter.
    assertThat(operations().map(Operation::name).filter(name -> !called.contains(name)))
        .containsExactlyInAnyOrder(
            "attach",
            "awaitCell",
            "deleteContext",
            "runCell",
            "connectCdp",
            "connectScreen",
            "connectSharedScreen",
            "runScene",
            "getStepDiff");
  }

  @Test
  void everyOperationThatSaysItNeedsAKeyRefusesACallWithNone() throws Exception {
    for (Operation operation : operations().toList()) {
      HttpResponse<String> response =
          http.send(request(operation, "", "").build(), HttpResponse.BodyHandlers.ofString());
      boolean open = operation.description().path("security").toString().equals("[]");
      // Of those that need no key, all but two need a link or a password.
      assertThat(response.statusCode())
          .as(operation.name())
          .isIn(
              !open
                  ? List.of(401)
                  : operation.name().matches("getHealth|getOpenApi")
                      ? List.of(200)
                      : List.of(400, 403));
      if (response.statusCode() != 200) {
        validate(
            operation.description().at("/responses/default/content/application~1json/schema"),
            response.body());
      }
    }
  }

  @Test
  void anArgumentInTheWrongPlaceIsRefusedAndNothingIsDone() throws Exception {
    assertThat(refusalOf("stopSandbox", "", "{\"dryRun\": true}"))
        .contains("dryRun in the URL's query");
    assertThat(refusalOf("stopSandbox", "", "{\"force\": true}")).contains("no parameter");
    assertThat(refusalOf("renewSandbox", "?ttlSeconds=1", ""))
        .contains("ttlSeconds in the JSON body");

    assertThat(cubby.client().sandbox(id).status().status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void theCopyInTheDocsIsCurrent() {
    assertThat(Json.MAPPER.readTree(Outcome.text(Launcher.CHECKOUT.resolve("docs/openapi.json"))))
        .as("docs/openapi.json; save /v1/openapi.json over it")
        .isEqualTo(document);
  }

  JsonNode call(String name, String query, String body) throws Exception {
    Operation operation =
        operations().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    called.add(name);
    validate(operation.description().at("/requestBody/content/application~1json/schema"), body);
    HttpRequest.Builder request =
        request(operation, query, body).header("Authorization", "Bearer " + key);
    if (!name.equals("ingestLogs")) { // It refuses all pages, also the dashboard's.
      request.headers("Origin", cubby.url(), "Cookie", cookie, "X-Cubby-Proof", proof);
    }
    HttpResponse<String> response =
        http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as("%s: %s", name, response.body()).isEqualTo(200);
    String mediaType = response.headers().firstValue("Content-Type").orElseThrow();
    response
        .headers()
        .firstValue("Set-Cookie")
        .ifPresent(set -> {
          cookie = set.replaceFirst(";.*", "");
          proof = Json.MAPPER.readTree(response.body()).path("proof").asString("");
        });
    JsonNode described = operation.description().at("/responses/200/content");
    JsonNode content =
        described.get(described.has(mediaType) ? mediaType : mediaType.replaceFirst("/.*", "/*"));
    assertThat(content).as("%s as %s", name, mediaType).isNotNull();
    response
        .body()
        .lines()
        .filter(line -> !line.isBlank())
        .forEach(line -> validate(content.path("schema"), line));
    return mediaType.equals("application/json")
        ? Json.MAPPER.readTree(response.body())
        : Json.MAPPER.valueToTree(response.body());
  }

  private String refusalOf(String name, String query, String body) throws Exception {
    Operation operation =
        operations().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    HttpResponse<String> response =
        http.send(
            request(operation, query, body).header("Authorization", "Bearer " + key).build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(400);
    return response.body();
  }

  /** Also fails on a field that the document does not describe. */
  private void validate(JsonNode schema, String json) {
    if (schema.isMissingNode()) {
      return;
    }
    ObjectNode whole =
        ((ObjectNode) schema.deepCopy()).set("components", document.get("components").deepCopy());
    whole
        .at("/components/schemas")
        .forEach(each -> ((ObjectNode) each).put("additionalProperties", false));
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(whole)
                .validate(Json.MAPPER.readTree(json)))
        .as(json)
        .isEmpty();
  }

  private HttpRequest.Builder request(Operation operation, String query, String body) {
    String path =
        Pattern.compile("\\{\\w+}")
            .matcher(operation.path())
            .replaceAll(name -> parameters.getOrDefault(name.group(), "none"));
    return HttpRequest.newBuilder(URI.create(cubby.url() + path + query))
        .method(operation.method(), HttpRequest.BodyPublishers.ofString(body));
  }

  private Stream<Operation> operations() {
    return document
        .get("paths")
        .propertyStream()
        .flatMap(path ->
            path.getValue()
                .propertyStream()
                .map(method ->
                    new Operation(
                        method.getKey().toUpperCase(Locale.ROOT),
                        path.getKey(),
                        method.getValue())));
  }
}
