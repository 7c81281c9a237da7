package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.internal.Json;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Runs {@code examples/three-sandboxes}, and goes on with its sandboxes. */
@ExtendWith(SharedInstallation.class)
@Tag("slow")
class ExampleTest {
  private static final Path EXAMPLE = Launcher.CHECKOUT.resolve("examples/three-sandboxes");

  private static TestInstallation cubby;
  private static String printed;

  @BeforeAll
  static void runExample(TestInstallation shared) {
    cubby = shared;
    printed =
        Outcome.of(
                cubby.command().command(EXAMPLE.resolve("run").toString()),
                "",
                Duration.ofMinutes(10))
            .succeeded()
            .stdout();
  }

  @AfterAll
  static void stop() {
    cubby.run("stop", "guestbook-page", "guestbook-api", "guestbook-db").succeeded();
  }

  @Test
  void aNoteGoesFromThePageThroughTheApiToTheDatabaseAlsoOnceAllAreParked() {
    String url = sandbox("guestbook-page").status().webUrl();
    assertThat(printed).contains(url);
    Visitor page = new Visitor(url);
    assertThat(page.get("/").body()).contains("<title>Guest book</title>", "/@vite/client");
    assertThat(post(page, note("Grüße"))).contains("Grüße");

    Stream.of("page", "api", "db").forEach(part -> sandbox("guestbook-" + part).park());
    assertThat(post(page, note("again"))).contains("Grüße", "again");
  }

  @Test
  void uvicornGetsWholeBodiesFromAClientThatOffersH2c() {
    Visitor api =
        new Visitor(
            sandbox("guestbook-api")
                .services()
                .wire(ServiceRequest.named("api").web(true).build())
                .webUrl());
    String text = "long ".repeat(50_000);
    assertThat(post(api, note(text))).contains(text);
    assertThat(post(api, BodyPublishers.fromPublisher(note("chunked " + text))))
        .contains("chunked " + text);
  }

  @Test
  void postgresqlBesideViteIsRolledBackByARewindAndComesBackAfterAWake() {
    SandboxClient both =
        sandbox(
            sandbox("guestbook-db")
                .fork(new ForkRequest(null, 1, "both", null))
                .sandboxes()
                .getFirst()
                .id());
    try {
      cubby.run("cp", EXAMPLE.resolve("page") + "/.", "both:/workspace").succeeded();
      run(both, "npm install --no-audit --no-fund");
      Visitor page =
          new Visitor(
              both.services()
                  .wire(
                      ServiceRequest.named("web")
                          .port(5173)
                          .web(true)
                          .cmd("npm run dev")
                          .dependsOn(List.of("db"))
                          .build())
                  .webUrl());
      String kept = sql(both, "CREATE TABLE t AS SELECT 'kept' AS name").stepId();
      sql(both, "INSERT INTO t VALUES ('undone')");

      both.rewind(kept);
      assertThat(page.get("/").body()).contains("Guest book");
      sql(both, "INSERT INTO t VALUES ('later')");
      both.park();
      assertThat(page.get("/").body()).contains("Guest book");
      assertThat(sql(both, "SELECT name FROM t ORDER BY name").stdout()).isEqualTo("kept\nlater\n");
    } finally {
      both.stop();
    }
  }

  private static SandboxClient sandbox(String name) {
    return cubby.client().sandbox(name);
  }

  private static ExecResult sql(SandboxClient sandbox, String statement) {
    return run(sandbox, "psql -h db -U postgres -Atc \"%s\"".formatted(statement));
  }

  private static ExecResult run(SandboxClient sandbox, String cmd) {
    return SandboxFixture.succeeded(
        sandbox.exec(ExecRequest.shell(cmd).waitUpTo(SandboxFixture.PATIENCE).build()));
  }

  private static HttpRequest.BodyPublisher note(String text) {
    return BodyPublishers.ofString(Json.MAPPER.writeValueAsString(Map.of("text", text)));
  }

  private static List<String> post(Visitor visitor, HttpRequest.BodyPublisher body) {
    HttpResponse<String> response =
        Visitor.send(
            visitor.request("/api/notes").POST(body), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Json.MAPPER.readTree(response.body()).valueStream().map(JsonNode::asString).toList();
  }
}
