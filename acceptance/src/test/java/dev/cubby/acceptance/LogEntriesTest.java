package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.LogQuery;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The logs of real commands, and the ingest route. */
class LogEntriesTest extends SandboxFixture {

  @Test
  void aCommandsStackIsOneErrorResolvedThroughTheMapBesideItsFile() {
    run(
        """
        mkdir dist && cd dist
        echo 'function f(){throw new TypeError("broken")}f()' > app.js
        echo '{"version":3,"sources":["../src/app.ts"],"mappings":"AAAA,aAME"}' > app.js.map
        """);
    exec(ExecRequest.shell("node dist/app.js; python3 -c '1 / 0'").background(true));

    patiently()
        .untilAsserted(() ->
            assertThat(cubby.client().logs().errors(LogQuery.of(id)).entries())
                .extracting(error -> error.message() + " at " + error.location())
                .containsExactly(
                    "ZeroDivisionError: division by zero at <string>:1",
                    "TypeError: broken at /workspace/src/app.ts:7"));
    sandbox().stop();
    assertThat(cubby.run("errors", id, "--since", "10m").succeeded().stdout())
        .contains("error [process] TypeError: broken\n    at f (/workspace/src/app.ts:7:3)");
  }

  @Test
  void aStackMakesCubbyFetchNoMoreThanScriptsAndCannotFillItsHeap() {
    EchoApp.serve(sandbox());
    run("python3 -c 'print(\"//# sourceMappingURL=\" + \"a/\" * 2_000_000)' > huge.js");
    long server = cubby.pid(TestInstallation.Part.SERVER);
    String stack =
        "    at /workspace/huge.js:1:1\n    at http://a/reset?all:1:1\n    at http://a/app.js:1:1";
    cubby
        .client()
        .logs()
        .ingest(
            new LogBatch(
                id, "web", List.of(new LogBatch.Item("error", "sent in", stack, "http://a/"))));

    assertThat(
            cubby
                .client()
                .logs()
                .search(LogQuery.of(id).withQuery("GET /app.js.map").withWait(PATIENCE))
                .entries())
        .hasSize(1);
    assertThat(cubby.client().logs().search(LogQuery.of(id).withQuery("GET /reset")).entries())
        .isEmpty();
    assertThat(cubby.pid(TestInstallation.Part.SERVER)).isEqualTo(server);
  }

  @Test
  void aFloodIsCountedAndItsLastErrorIsKept() {
    ExecResult flood =
        exec(ExecRequest.shell("seq 3000000; echo 'FATAL: the end'").background(true));
    sandbox().process(flood.execId()).await(PATIENCE);

    assertThat(cubby.client().logs().errors(LogQuery.of(id).withWait(PATIENCE)).entries())
        .extracting(LogEntry::message)
        .containsExactly("FATAL: the end");
    assertThat(
            cubby
                .client()
                .logs()
                .search(LogQuery.of(id).withQuery("left out logs.rate").withWait(PATIENCE))
                .entries())
        .isNotEmpty();
  }

  @Test
  void anIngestKeyAddsEntriesFromAnyPageAndReadsNothing() {
    String key =
        cubby.run("key", "create", "site", "--scope", "ingest").succeeded().stdout().strip();
    Visitor api = new Visitor(cubby.url());
    String batch =
        "{\"service\": \"shop\", \"entries\": [{\"level\": \"FATAL\", \"message\": \"lost %s\"}]}"
            .formatted(id);
    Function<String, HttpResponse<String>> ingest =
        secret ->
            Visitor.send(
                api.request(
                        "/v1/logs/ingest",
                        "Origin",
                        "https://shop.example",
                        "Authorization",
                        "Bearer " + secret)
                    .POST(HttpRequest.BodyPublishers.ofString(batch)),
                HttpResponse.BodyHandlers.ofString());

    HttpResponse<String> accepted = ingest.apply(key);
    assertThat(accepted.body()).isEqualTo("{\"accepted\":1,\"dropped\":0}");
    assertThat(accepted.headers().firstValue("Access-Control-Allow-Origin")).hasValue("*");
    assertThat(ingest.apply(cubby.key()).statusCode()).isEqualTo(403);
    assertThat(cubby.run("search", "--query", "ingest " + id).succeeded().stdout())
        .endsWith("error [ingest shop] lost %s\n".formatted(id));
    for (String path : List.of("/v1/logs/tail", "/v1/sandboxes", "/v1/environments", "/mcp")) {
      assertThat(api.get(path, "Authorization", "Bearer " + key).statusCode())
          .as(path)
          .isEqualTo(403);
    }
  }
}
