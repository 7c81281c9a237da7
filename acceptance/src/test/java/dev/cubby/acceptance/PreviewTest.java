package dev.cubby.acceptance;

import static dev.cubby.acceptance.Visitor.saying;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The preview proxy, under {@code *.localhost}. */
class PreviewTest extends SandboxFixture {
  private static final String PAGE = "text/html,*/*";

  private Visitor visitor;

  @BeforeEach
  void serve() {
    visitor = EchoApp.serve(sandbox());
  }

  @Test
  void aServerOnAnyLoopbackAddressIsReachedAndAPortWithNoneSaysSo() throws IOException {
    int port = 4000;
    for (String address : List.of("127.0.0.1", "::1", "0.0.0.0")) {
      ServiceRequest service =
          EchoApp.service("on" + ++port, port).cmd("node echo.mjs " + address).web(true).build();
      Visitor other = new Visitor(sandbox().services().wire(service).named(service.name()).url());
      assertThat(other.origin()).isNotEqualTo(visitor.origin()).doesNotContain(id.substring(4));
      assertThat(other.seen("/").at("/headers/host").asString())
          .isEqualTo(other.preview().getAuthority());
      try (Socket socket = other.upgrade()) {
        Visitor.assertMirrors(socket);
      }
      assertThat(run("curl -s %s:%d/streams".formatted(service.name(), port))).isEqualTo("0");
    }

    Visitor nobody =
        new Visitor(
            sandbox()
                .services()
                .wire(ServiceRequest.named("none").port(9).web(true).build())
                .named("none")
                .url());
    HttpResponse<String> page = nobody.get("/", "Accept", PAGE);
    assertThat(page.statusCode()).isEqualTo(502);
    assertThat(page.body()).contains("<h1>Nothing listens on port 9</h1>");
    assertThat(visitor.get("/hang-up").body()).startsWith("The app gave no answer");
  }

  @Test
  void requestsArriveAsTheyWereSent() {
    String odd = "//a/%2e%2e/b%2F;c?d=%25&e";
    JsonNode seen = visitor.seen(odd, "X-Forwarded-Host", "forged.example", "X-Kept", "Yes");
    assertThat(seen.get("url").asString()).isEqualTo(odd);
    assertThat(seen.at("/headers/x-kept").asString()).isEqualTo("Yes");
    assertThat(seen.at("/headers/x-forwarded-host").asString())
        .isEqualTo(visitor.preview().getAuthority());
    assertThat(seen.get("headers").propertyNames()).doesNotContain("upgrade", "http2-settings");

    HttpResponse<String> head =
        Visitor.send(
            visitor.request(saying("Content-Length", "4", "body", "text")).HEAD(),
            BodyHandlers.ofString());
    assertThat(head.headers().firstValue("Content-Length")).hasValue("4");
    for (int status : List.of(204, 304, 200, 418)) {
      assertThat(visitor.get(saying("status", "" + status)).statusCode()).isEqualTo(status);
    }
    assertThat(
            visitor
                .get(saying("status", "302", "Location", "http://localhost:3000/in?a"))
                .headers()
                .firstValue("Location"))
        .hasValue(visitor.origin() + "/in?a");
  }

  @Test
  void aBodyLargerThanTheHeapStreamsBothWaysAtOnce(@TempDir Path folder) {
    String script =
        "head -c 200M /dev/urandom > in && curl -sS --noproxy '*' -T in \"$0\"mirror | cmp - in";
    Outcome.of(
            new ProcessBuilder("sh", "-c", script, visitor.preview().toString())
                .directory(folder.toFile()))
        .succeeded();
  }

  @Test
  void eventsComeAsTheyAreSentAndTheAppLearnsWhenItsReaderLeaves() throws IOException {
    try (InputStream events =
        Visitor.send(visitor.request("/stream"), BodyHandlers.ofInputStream()).body()) {
      assertThat(events.readNBytes(11)).asString(UTF_8).isEqualTo("data: first");
      assertThat(visitor.get("/streams").body()).isEqualTo("1");
    }
    patiently().until(() -> visitor.get("/streams").body().equals("0"));
  }

  @Test
  void aWrongOrRotatedKeyFindsNothingAndAnEndedSandboxSaysSo() throws IOException {
    assertThat(
            new Visitor("http://%s.localhost:%d/".formatted("a".repeat(26), cubby.port()))
                .get("/healthz")
                .statusCode())
        .isEqualTo(404);

    Visitor renewed;
    try (Socket open = visitor.upgrade()) {
      renewed = new Visitor(sandbox().services().rotate("web").webUrl());
      assertThat(visitor.get("/").statusCode()).isEqualTo(404);
      assertThat(open.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(renewed.get("/").statusCode()).isEqualTo(200);

    sandbox().stop();
    HttpResponse<String> page = renewed.get("/", "Accept", PAGE);
    assertThat(page.statusCode()).isEqualTo(410);
    assertThat(page.body()).contains("This sandbox has ended").doesNotContain(id);
    assertThat(sandbox().status().webUrl()).isNull();
  }

  @Test
  void anAppNeitherSeesNorSetsCubbysCookies() {
    assertThat(
            visitor
                .seen("/", "Cookie", "cubby_session=1; own=2; __Host-cubby_session=3")
                .at("/headers/cookie")
                .asString())
        .isEqualTo("own=2");

    HttpResponse<String> response =
        visitor.get(
            saying(
                "Set-Cookie",
                "cubby_session=x",
                "Set-Cookie",
                "=Cubby_session=x",
                "Set-Cookie",
                "own=1; Domain=localhost; Path=/",
                "Clear-Site-Data",
                "\"cookies\""));
    assertThat(response.headers().allValues("Set-Cookie")).containsExactly("own=1; Path=/");
    assertThat(response.headers().allValues("Clear-Site-Data")).isEmpty();

    HttpRequest.Builder api =
        new Visitor(cubby.url())
            .request(
                "/v1/sandboxes",
                "Origin",
                visitor.origin(),
                "Authorization",
                "Bearer " + cubby.key());
    assertThat(
            Visitor.send(api.POST(BodyPublishers.noBody()), BodyHandlers.ofString()).statusCode())
        .isEqualTo(403);
  }

  @Test
  void onlyAPageThatABrowserShowsIsChanged() {
    String html = "<!doctype html><html><head><title>é</title></head></html>";
    String page = saying("Content-Type", "text/html", "Content-Encoding", "gzip", "body", html);
    HttpResponse<String> shown = visitor.get(page, "Sec-Fetch-Dest", "document");
    assertThat(
            shown
                .body()
                .replaceFirst("<head><script src=\"/__cubby/page.js[^>]*></script>", "<head>"))
        .isEqualTo(html)
        .isNotEqualTo(shown.body());
    assertThat(visitor.get(page.replace("gzip", "deflate"), "Accept", PAGE).body())
        .isEqualTo(shown.body());
    assertThat(shown.headers().firstValue("Referrer-Policy")).hasValue("same-origin");

    Map<String, String> untouched =
        Map.of(
            page,
            "empty",
            saying("Content-Type", "text/plain", "Content-Encoding", "br", "body", html),
            "document",
            saying("Content-Type", "text/html", "Content-Disposition", "attachment", "body", html),
            "document");
    untouched.forEach((target, purpose) ->
        assertThat(
                Base64.getEncoder()
                    .encodeToString(
                        Visitor.send(
                                visitor.request(target, "Sec-Fetch-Dest", purpose, "Accept", PAGE),
                                BodyHandlers.ofByteArray())
                            .body()))
            .isEqualTo(run("curl -s 'localhost:3000%s' | base64 -w0".formatted(target))));
  }

  @Test
  void aRequestWakesARestingSandboxAndWaitsForItsService() throws IOException {
    if (!has("no_freezing")) {
      try (Socket open = visitor.upgrade()) {
        sandbox().freeze();
        Visitor.assertMirrors(open);
      }
      assertThat(visitor.get("/").statusCode()).isEqualTo(200);
      sandbox().freeze();
      assertThat(visitor.get("/").statusCode()).isEqualTo(200);
    }
    sandbox().park();
    assertThat(sandbox().services().list().named("web").state()).isEqualTo(Service.State.STOPPED);
    assertThat(visitor.get("/").statusCode()).isEqualTo(200);
  }

  @Test
  void previewTrafficAndALinkKeepASandboxThatStatusCallsDoNot() {
    Duration idle = Duration.ofSeconds(3);
    String linked = start(request());
    sandbox().services().wire(ServiceRequest.named("db").port(5432).fromBox(linked).build());
    String watched = start(request());
    for (String each : List.of(id, linked, watched)) {
      sandbox(each).renew(new RenewRequest(null, idle.toSeconds() / 60.0));
    }

    patiently()
        .until(() ->
            visitor.get("/").statusCode() == 200
                && sandbox(watched).status().status() == SandboxStatus.EXPIRED);
    assertThat(List.of(id, linked))
        .allSatisfy(
            each -> assertThat(sandbox(each).status().status()).isEqualTo(SandboxStatus.READY));
    patiently().until(() -> sandbox(linked).status().status() == SandboxStatus.EXPIRED);
  }
}
