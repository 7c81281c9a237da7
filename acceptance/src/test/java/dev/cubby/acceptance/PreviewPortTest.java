package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Previews on a port each, as for a phone, with Cubby serving TLS. */
@Tag("slow")
class PreviewPortTest {
  @TempDir static Path folder;

  @AutoClose private static TestInstallation cubby;

  @BeforeAll
  static void start() throws IOException {
    Outcome.of(
            new ProcessBuilder(
                    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=box.test -addext subjectAltName=DNS:box.test -keyout key.pem -out chain.pem"
                        .split(" "))
                .directory(folder.toFile()))
        .succeeded();
    cubby =
        TestInstallation.start(
            Map.of(
                "public-url", "https://box.test",
                "tls.certificate", folder.resolve("chain.pem").toString(),
                "tls.key", folder.resolve("key.pem").toString(),
                "preview.ports", Integer.toString(TestInstallation.freePort()),
                "preview.inject", "no"));
  }

  @Test
  void aPortServesOnePreviewToThoseWithItsKeyAndThenTheNext() {
    SandboxClient first = newSandbox();
    Visitor visitor = EchoApp.serve(first);
    String url = visitor.preview().toString();
    String origin = visitor.origin();
    assertThat(url).matches("https://box.test:\\d+/\\?cubby_key=\\w{26}");
    assertThat(status(origin + "/")).isEqualTo("404");
    assertThat(status(url.replace("key=", "key=x"))).isEqualTo("404");

    // A browser is sent on without the key, which its cookie now holds.
    JsonNode seen = Json.MAPPER.readTree(curl("-L", "-H", "Accept: text/html", url + "&a=1"));
    assertThat(seen.get("url").asString()).isEqualTo("/?a=1");
    assertThat(seen.get("headers").propertyNames()).doesNotContain("cookie");

    JsonNode headers =
        Json.MAPPER
            .readTree(curl("-d", "x", "-H", "Origin: " + origin, origin + "/form"))
            .get("headers");
    assertThat(headers.get("host").asString())
        .isEqualTo("localhost:3000")
        .isEqualTo(headers.get("x-forwarded-host").asString());
    assertThat(headers.get("origin").asString()).isEqualTo("http://localhost:3000");
    assertThat(status("-H", "Origin: https://box.test:1234", origin + "/"))
        .as("from another port's page")
        .isEqualTo("404");
    assertThat(
            curl(
                "-H",
                "Accept: text/html",
                origin + Visitor.saying("Content-Type", "text/html", "body", "<p>")))
        .isEqualTo("<p>");

    first.services().wire(ServiceRequest.named("web").keepHost(true).build());
    assertThat(Json.MAPPER.readTree(curl(origin + "/")).at("/headers/x-forwarded-proto").asString())
        .isEqualTo("https");

    assertAReviewLeavesTheLastingKey(first, origin);

    SandboxClient second = newSandbox();
    Service waiting =
        second.services().wire(ServiceRequest.named("web").port(80).web(true).build()).named("web");
    assertThat(waiting.url()).isNull();
    assertThat(waiting.detail()).contains("preview.ports");
    first.stop();
    SandboxFixture.patiently().until(() -> second.status().webUrl() != null);
    assertThat(status(origin + "/")).as("with the cookie of the one before").isEqualTo("404");
    assertThat(status(second.status().webUrl())).isEqualTo("502");
  }

  @Test
  void theApiAnswersOverTlsAndOnLoopbackWithout() {
    assertThat(status("https://box.test:%d/healthz".formatted(cubby.port()))).isEqualTo("200");
    HttpResponse<String> plain = new Visitor(cubby.url()).get("/healthz");
    assertThat(plain.statusCode()).isEqualTo(200);
  }

  @Test
  void aKeyOfAnotherCertificateStopsTheStart(@TempDir Path data) {
    Path other = folder.resolve("other.pem");
    Outcome.of(
            "openssl",
            "genpkey",
            "-algorithm",
            "EC",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-out",
            other.toString())
        .succeeded();
    ProcessBuilder up =
        Launcher.command("up", "--data", data.toString(), "--public-url", "https://box.test");
    up.environment()
        .putAll(
            Map.of(
                "CUBBY_TLS_CERTIFICATE",
                folder.resolve("chain.pem").toString(),
                "CUBBY_TLS_KEY",
                other.toString()));
    assertThat(Outcome.of(up).stderr()).contains("tls.key is not the key of the first certificate");
    assertThat(data).isEmptyDirectory();
  }

  private static void assertAReviewLeavesTheLastingKey(SandboxClient sandbox, String origin) {
    Review review = sandbox.review(ReviewRequest.of("Try it"));
    String shared =
        new Visitor(cubby.url())
            .get(URI.create(review.shareUrl()).getPath().replace("/review/", "/v1/shared/"))
            .body();
    String page = origin + Visitor.saying("X-Frame-Options", "DENY");
    assertThat(status(Json.MAPPER.readTree(shared).get("appUrl").asString())).isEqualTo("200");
    assertThat(curl("-i", "-H", "Accept: text/html", page))
        .startsWith("HTTP/1.1 200")
        .doesNotContain("DENY");

    cubby.client().inbox().cancelReview(review.reviewId());
    assertThat(curl("-i", "-H", "Accept: text/html", page))
        .startsWith("HTTP/1.1 200")
        .contains("DENY");
  }

  private static SandboxClient newSandbox() {
    return cubby.client().sandbox(cubby.client().start(StartRequest.builder().build()).id());
  }

  private static String status(String... arguments) {
    return curl(
        Stream.concat(Stream.of("-o", "/dev/null", "-w", "%{http_code}"), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static String curl(String... arguments) {
    ProcessBuilder curl =
        new ProcessBuilder(
            "curl -sS --noproxy * --connect-to box.test::127.0.0.1: --cacert chain.pem -b jar -c jar"
                .split(" "));
    curl.command().addAll(List.of(arguments));
    return Outcome.of(curl.directory(folder.toFile())).succeeded().stdout();
  }
}
