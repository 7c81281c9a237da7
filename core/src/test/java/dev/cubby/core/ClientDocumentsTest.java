package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.oauth.Consent;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients whose id is the URL of their metadata, which a server on loopback holds. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class ClientDocumentsTest extends OAuthFixture {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile String document = "";
  private HttpsServer host;

  @BeforeEach
  void publish() throws IOException {
    host = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    host.setHttpsConfigurator(
        new HttpsConfigurator(new OwnAuthority(AUTHORITY).serving("localhost", Instant.now())));
    host.createContext("/", this::answer);
    host.start();
    Files.writeString(directory.resolve("authorities.pem"), AUTHORITY.certificates());
    client = "https://localhost:%d/client.json".formatted(host.getAddress().getPort());
    document =
        """
        {"client_id": "%s", "client_name": "Published", "redirect_uris": ["%s"], "jwks": 7,
         "token_endpoint_auth_method": "none"}
        """
            .formatted(client, REDIRECT);
  }

  @AfterEach
  void stop() {
    host.stop(0);
  }

  @Test
  void aPublishedClientConnectsWithoutRegistering() {
    allow();
    assertThat(core.oauth().consents().read(query()))
        .isEqualTo(
            new Consent("Published", "localhost", "app.test", false, Scope.WRITE, "/mcp", null));
    assertThat(why("redirect_uri=https://other.test/back")).contains("has not registered");
    String code = approve(Scope.WRITE);

    // Anyone can call the token endpoint, so it must fetch nothing.
    requests.clear();
    assertThat(call(refresh(redeem(code)), "/mcp").name()).isEqualTo("Published (ada)");
    assertThat(requests).isEmpty();
  }

  @Test
  void theEgressRulesRefuseAnAddressThatIsNotPublic() {
    assertThat(why()).contains("loopback", "egress.allow-private");
    assertThat(why("client_id=" + client.replace("localhost", "127.0.0.1"))).contains("loopback");
    assertThat(requests).isEmpty();
  }

  @Test
  void aRedirectIsNotFollowedAndAStrangeCertificateIsNotTrusted() throws IOException {
    allow();
    assertThat(why("client_id=" + client + ".moved")).contains("status 302");
    Files.writeString(
        directory.resolve("authorities.pem"),
        OwnAuthority.create("other", Instant.now()).certificates());
    allow();
    assertThat(why()).contains("is not trusted");
    assertThat(requests).containsExactly("/client.json.moved");
  }

  @Test
  void aFlawedDocumentOrUrlIsRefused() {
    allow();
    Map.of(
            document.replace("client.json", "other.json"),
            "another client_id",
            document.replace("jwks", "client_secret"),
            "client_secret",
            document.replace("\"" + REDIRECT + "\"", "null"),
            "sound redirect_uris",
            document.replace(REDIRECT, "http://app.test/"),
            "cannot be a redirect",
            document + " ".repeat(16 << 10),
            "is over 16",
            "<html>",
            "is not JSON")
        .forEach((flawed, reason) -> {
          document = flawed;
          assertThat(why()).contains(reason);
        });
    for (String url :
        List.of(
            client.replace("client.json", ""),
            client.replace("client.json", "a/../client.json"),
            client.replace("//", "//name@"),
            client + "#part")) {
      assertThat(why("client_id=" + url)).as(url).contains("plain https URL");
    }
  }

  private void allow() {
    restart("first", Map.of("egress.allow-private", "127.0.0.1:" + host.getAddress().getPort()));
  }

  private String why(String... changes) {
    return refusal(() -> approve(Scope.READ, changes)).message();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    requests.add(path);
    try (exchange) {
      exchange.getResponseHeaders().set("Location", client);
      exchange.sendResponseHeaders(path.endsWith(".moved") ? 302 : 200, 0);
      exchange.getResponseBody().write(document.getBytes(UTF_8));
    }
  }
}
